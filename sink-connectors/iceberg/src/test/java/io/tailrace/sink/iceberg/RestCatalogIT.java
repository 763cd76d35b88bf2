package io.tailrace.sink.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.contract.Connector;
import io.tailrace.sink.contract.Cql;
import io.tailrace.sink.contract.Events;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class RestCatalogIT extends CommitContract {
    private RestCatalog catalog;

    @BeforeEach
    void startCatalog() throws Exception {
        catalog = new RestCatalog(folder, "file://" + folder.resolve("lake"), Map.of());
        settings.put("connection.url", catalog.url());
        settings.put("iceberg.catalog.rest.client.max-retries", "1");
    }

    @Override
    void stopServers() throws Exception {
        catalog.close();
    }

    @Test
    void anOutageIsToldAndWaitedOut() throws Exception {
        writes.write(100);
        Connector connector = startAndSettle();
        catalog.stopListening();
        writes.write(100);

        connector.runUntil(() -> assertThat(connector.note(TOPIC).blocked()).contains("Connection refused"));
        assertThat(connector.hasCommitted(TOPIC)).isFalse();

        catalog.listenAgain();
        settle(connector);
        assertMirrored();
    }

    @Test
    void aDroppedTableIsMadeAgainAndItsColumnsAndPartitionsFollow() {
        settings.put("partition.by.shop.t", "truncate(10, p)");
        writes.write(100);
        Connector connector = startAndSettle();

        catalog.drop(TableIdentifier.of("shop", "t"));
        settle(connector);
        assertMirrored();

        broker.append(new Events("shop", "t")
                .key("p", "int")
                .key("c", "int")
                .column("w", Cql.list(Cql.udt(Cql.type("int"))), 9)
                .dropped("v", 5)
                .upsert(999, 99, 1, List.of(List.of(4))));
        settle(connector);
        assertThat(rows()).contains("99|1|[Record(4)]");
        assertThat(files()).allMatch(file -> file.spec().isPartitioned());
    }
}
