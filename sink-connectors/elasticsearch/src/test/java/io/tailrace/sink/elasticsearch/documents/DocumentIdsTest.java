package io.tailrace.sink.elasticsearch.documents;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class DocumentIdsTest {
    @Test
    void theStoredFormStaysAsItIs() {
        assertThat(DocumentIds.of(List.of("42"))).isEqualTo("42");
        assertThat(DocumentIds.of(Arrays.asList("a:b", "~", null))).isEqualTo("a~:b:~~:~null");
        assertThat(DocumentIds.of(List.of("")))
                .isEqualTo("~sha256-e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
    }

    @Test
    void noTwoKeysShareAnId() {
        List<String> pieces = List.of("", ":", "~", "null", "a");
        List<String> parts = new ArrayList<>();
        pieces.forEach(a -> pieces.forEach(b -> pieces.forEach(c -> parts.add(a + b + c))));
        parts.addAll(Arrays.asList(null, "x".repeat(600), "x".repeat(601), DocumentIds.of(List.of("x".repeat(600)))));
        List<String> distinct = parts.stream().distinct().toList();

        List<String> ids = new ArrayList<>();
        for (String first : distinct) {
            ids.add(DocumentIds.of(Arrays.asList(first)));
            distinct.forEach(second -> ids.add(DocumentIds.of(Arrays.asList(first, second))));
        }

        assertThat(ids.stream().distinct().count()).isEqualTo(ids.size());
        assertThat(ids).allMatch(id -> !id.isEmpty() && id.getBytes(UTF_8).length <= 512);
    }

    @Test
    void theLimitIsInBytes() {
        assertThat(DocumentIds.of(List.of("é".repeat(256)))).isEqualTo("é".repeat(256));
        assertThat(DocumentIds.of(List.of("é".repeat(256) + "x"))).startsWith("~sha256-");
    }
}
