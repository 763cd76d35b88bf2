package io.tailrace.sink.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.contract.Connector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class ManyPartitionsTest extends LakeFixture {
    private static final int DAYS = 400;

    @Test
    void rowsThatComeInNoOrderMakeOneFileForEachPartitionAndCanBeUpdated() {
        settings.put("partition.by.shop.t", "c");
        settings.put("commit.interval.ms", "3600000");
        broker.create(TOPIC, 1);
        List<String> expected = new ArrayList<>();
        for (int p = 0; p < 5; p++) {
            for (int c = 0; c < DAYS; c++) {
                broker.append(events.upsert(1, p, c, "first"));
                expected.add(p + "|" + c + "|" + (p == 2 ? "second" : "first"));
            }
        }
        Connector connector = start();
        connector.runUntil(() -> assertThat(watermark()).isPositive());
        assertThat(files()).hasSize(DAYS);
        assertThat(folder.resolve("lake/shop/t/data").toFile().list()).hasSize(DAYS);

        IntStream.range(0, DAYS).forEach(c -> broker.append(events.upsert(2, 2, c, "second")));
        connector.runFor(Duration.ofSeconds(20));
        connector.close();
        assertThat(rows()).containsExactlyInAnyOrderElementsOf(expected);
    }
}
