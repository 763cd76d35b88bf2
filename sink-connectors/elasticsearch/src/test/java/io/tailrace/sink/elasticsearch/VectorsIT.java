package io.tailrace.sink.elasticsearch;

import static io.tailrace.sink.elasticsearch.AwkwardIT.vector;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.common.rows.SinkEventReader;
import io.tailrace.sink.common.spi.RowComparison;
import io.tailrace.sink.contract.Cql;
import io.tailrace.sink.contract.Events;
import java.math.BigDecimal;
import java.util.List;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;

/** What Elasticsearch would lose from 9.2 on, where it takes vectors out of a source unless it is told otherwise. */
class VectorsIT extends OnEachServer {
    private static final List<Float> VECTOR = List.of(0.1f, -3f);

    @Test
    void aRowWithAVectorIsReadBackToItsLastDigit() {
        SinkRecord row = table().column("v", vector(), 1)
                .column("price", "decimal")
                .upsert(1, 1, VECTOR, new BigDecimal("0.10000000000000000000000000001"));

        sink().put(row);

        assertReadsBack(row);
    }

    @Test
    void aVectorInTheUsersIndexIsReadBackAndOutlastsAReindex() {
        server.call("PUT", index, "");
        SinkRecord row = with("bigint", 1).upsert(1, 1, VECTOR, null);
        sink().put(row);
        assertReadsBack(row);

        sink().deliver(List.of(with("inet", 2).upsert(1, 2, null, "192.0.2.1")));

        assertThat(server.ids(index, "{'term': {'more': '192.0.2.0/24'}}")).containsExactly("2");
        assertReadsBack(row);
    }

    private Events with(String type, long definedAt) {
        return table().column("v", vector(), 1).column("more", Cql.type(type), definedAt);
    }

    private void assertReadsBack(SinkRecord row) {
        server.call("POST", index + "/_refresh", "");
        try (ElasticsearchReader reader = new ElasticsearchReader(server.settings())) {
            assertThat(reader.compare(List.of(new SinkEventReader().read(row))))
                    .containsExactly(RowComparison.at("1", List.of()));
        }
    }
}
