package io.tailrace.sink.redis.keys;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.common.settings.Template;
import io.tailrace.sink.redis.client.RedisSettings;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyRulesTest {
    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            u:${a}       ; u:${b}      ; true
            u:${a}       ; u:g${b}     ; true
            u:${a}:x     ; ${b}:1:${c} ; true
            u:a${a}      ; u:${b}z     ; true
            u:${a}       ; v:${a}      ; false
            u:${a}       ; u:${a}:${b} ; false
            u:${a}       ; u:{${a}}    ; false
            u:a${a}      ; u:b${a}     ; false
            u:${a}.json  ; u:${a}.xml  ; false
            """)
    void templatesOverlapIfOneKeyCouldMatchBoth(String one, String other, boolean expected) {
        KeyPattern first = KeyPattern.of(new Template(one));
        KeyPattern second = KeyPattern.of(new Template(other));

        assertThat(List.of(first.overlaps(second), second.overlaps(first))).containsOnly(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            topics.regex ; cdc-rows\\.shop\\.users            ; false
            topics.regex ; cdc-rows\\.shop\\.(items|orders)   ; true
            topics.regex ; cdc-rows\\.shop\\.(items|users)    ; false
            topics.regex ; cdc-rows\\.store\\..*              ; true
            topics.regex ; cdc-rows\\..*                      ; false
            topics.regex ; a-rows\\.x\\.y|b-rows\\.shop\\..*  ; false
            topics.regex ; cdc-rows\\.shop\\.users-0a1b2c3d   ; false
            topics.regex ; .*                                 ; false
            topics       ; cdc-rows.a.b, cdc-rows.shop.users  ; false
            topics       ; cdc-rows.shop.Users                ; true
            topics       ; copied                             ; false
            """)
    void aTemplateIsRefusedOnlyIfItsTableIsSureNotToBeRead(String name, String value, boolean isRefused) {
        RedisSettings settings = new RedisSettings(
                Map.of("connection.url", "redis://127.0.0.1", "key.format.shop.users", "u:${id}", name, value));

        assertThat(KeyRules.unread(settings)).hasSize(isRefused ? 1 : 0);
    }
}
