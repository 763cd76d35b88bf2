package io.tailrace.smt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.events.Cause;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.common.config.ConfigValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class UnwrapConfigTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "delete.tombstone.handling.mode | none | rewrite-with-tombstone",
                "delete.handling.mode | tombstone | drop, none, rewrite",
                "skipped.operations | c,delete | Choose from",
                "skipped.causes | expiry | ttl",
                "unflattenable.handling.mode | skip | fail, pass, warn",
                "add.fields | op,a.b.c | struct.field",
                "add.headers | op:a:b | struct.field",
                "add.fields | op: | struct.field"
            })
    void aBadValueIsRefusedBeforeAnyRecordArrives(String setting, String value, String advice) {
        ConfigValue checked =
                new Unwrap<>().config().validateAll(Map.of(setting, value)).get(setting);

        assertThat(checked.errorMessages()).singleElement().asString().contains(advice);
    }

    @ParameterizedTest
    @EnumSource
    void everyCauseCanBeSkipped(Cause cause) {
        assertThat(new UnwrapConfig(Map.of("skipped.causes", cause.label())).words("skipped.causes"))
                .containsExactly(cause.label());
    }

    @Test
    void refusesMisspeltSettings() {
        assertThatThrownBy(() ->
                        new UnwrapConfig(Map.of("type", "x", "predicate", "y", "add.field", "op", "add.headers", "op")))
                .hasMessageStartingWith("Unwrap has no setting add.field. ");
    }

    @Test
    void everySettingIsDocumented() throws IOException {
        String manual = Files.readString(Path.of("../docs/reference/settings.md"));

        assertThat(new Unwrap<>().config().configKeys()).allSatisfy((name, key) -> {
            assertThat(key.documentation).isNotBlank();
            assertThat(manual).contains("| `" + name + "`");
        });
    }
}
