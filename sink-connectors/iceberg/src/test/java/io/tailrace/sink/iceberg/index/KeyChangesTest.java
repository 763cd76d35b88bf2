package io.tailrace.sink.iceberg.index;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.iceberg.values.KeyHash;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class KeyChangesTest {
    @Property(seed = "1", tries = 50)
    void behavesAsAMapAlsoWhenHashesCrowd(@ForAll @IntRange(max = 3000) int count, @ForAll long seed) {
        Random random = new Random(seed);
        KeyChanges changes = new KeyChanges();
        Map<KeyHash, Long> model = new HashMap<>();
        for (long place = 1; place <= count; place++) {
            KeyHash key = new KeyHash((long) random.nextInt(64) << 58 | 0x3ffffffffffffffL, random.nextInt(20));
            assertThat(changes.put(key, place))
                    .isEqualTo(Objects.requireNonNullElse(model.put(key, place), KeyChanges.ABSENT));
        }

        Map<KeyHash, Long> listed = new HashMap<>();
        changes.forEachChunk(
                7,
                (keys, places) -> IntStream.range(0, keys.size())
                        .forEach(i ->
                                assertThat(listed.put(keys.get(i), places[i])).isNull()));
        assertThat(listed).isEqualTo(model).hasSize(changes.size());
    }
}
