package io.tailrace.sink.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.SinkEventReader;
import io.tailrace.sink.common.spi.TargetReader;
import io.tailrace.sink.contract.Connector;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReadBackTest extends LakeFixture {
    private final SinkEventReader decoder = new SinkEventReader();

    @Test
    void differencesExtraRowsAndTwinsAreFoundInTheNewestSnapshot() throws Exception {
        broker.append(events.upsert(1, 1, 1, "a"), events.upsert(1, 2, null, "b"), events.upsert(1, 3, 1, "c"));
        Connector connector = startAndSettle();
        List<SinkEvent> wanted = Stream.of(
                        events.upsert(1, 1, 1, "a"), events.upsert(1, 2, null, "other"), events.upsert(1, 4, 1, "d"))
                .map(decoder::read)
                .toList();
        SinkEvent example = wanted.get(0);

        try (TargetReader reader = new IcebergSinkConnector().reader(settings)) {
            assertThat(reader.compare(wanted))
                    .extracting(held -> held.addresses().size() + "" + held.differing())
                    .containsExactly("1[]", "1[v]", "0[]");
            assertThat(addresses(reader, example))
                    .extracting(address ->
                            reader.keyAt(example, address).orElseThrow().toString())
                    .containsExactlyInAnyOrder("[1, 1]", "[2, null]", "[3, 1]");

            broker.append(events.tombstone(2, 1, 1), events.upsert(2, 2, null, "other"));
            settle(connector);
            connector.close();
            assertThat(reader.compare(wanted))
                    .extracting(held -> held.addresses().size() + "" + held.differing())
                    .containsExactly("0[]", "1[]", "0[]");

            table().newAppend().appendFile(foreignFile(records().subList(0, 1))).commit();
            assertThat(addresses(reader, example)).hasSize(3).contains("1 rows with the key of another row");
        }
    }

    private static List<String> addresses(TargetReader reader, SinkEvent example) {
        List<String> all = new ArrayList<>();
        reader.scan(example, all::addAll);
        return all;
    }
}
