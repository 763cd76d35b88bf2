package io.tailrace.sink.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.contract.Example;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import java.util.ServiceLoader;
import org.apache.kafka.connect.sink.SinkConnector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValidationIT extends PostgresTestBase {
    /** The problems of the example, pointed at the test's server, with one setting changed or, if null, removed. */
    private static List<String> problems(String name, String value) {
        return new Example("postgres-sink.json")
                .with(settings())
                .with(name, value)
                .problems(new PostgresSinkConnector());
    }

    @Test
    void connectFindsTheConnector() {
        assertThat(ServiceLoader.load(SinkConnector.class)).hasAtLeastOneElementOfType(PostgresSinkConnector.class);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "tasks.max; 1",
                "topics; cdc-rows.shop.orders, mirror.cdc-rows.shop.items",
                "topics.regex; (eu|us)-rows\\..*",
                "some.platform.setting; x"
            })
    void acceptsWhatIsRight(String name, String value) {
        assertThat(problems(name, value)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "connection.url; ; connection.url",
                "connection.url; postgresql://me:secret@127.0.0.1/db; jdbc:postgresql://host:port/database",
                "connection.url; jdbc:postgresql://127.0.0.1?password=secret; jdbc:postgresql://host:port/database",
                "connection.user; nobody; Check connection.user and connection.password",
                "connection.username; postgres; Did you mean connection.user?",
                "conection.password; secret; Did you mean connection.password?",
                "topic.regex; x; Did you mean topics.regex?",
                "drop.columns; maybe; drop.columns",
                "mode; audit; mirror, soft-delete, history",
                "table.name.format; ${table}; public.${table}",
                "table.name.format; a.${tabel}; no placeholder ${tabel}",
                "table.name.format; a.; is empty",
                "collection.name.format; x; Use table.name.format",
                "field.exclude.list; x; add.columns",
                "delete.enabled; false; soft-delete",
                "auto.evolve; false; add.columns",
                "consumer.override.isolation.level; read_uncommitted; read_committed",
                "topics; cdc.shop.orders; cdc-rows.shop.orders",
                "topics; cdc-control; holds no rows",
                "topics.regex; cdc\\.shop\\..*; cdc-rows\\.shop\\..*",
                "topics.regex; cdc.*; cdc-rows\\..*"
            })
    void namesWhatIsWrong(String name, String value, String expected) {
        assertThat(problems(name, value))
                .isNotEmpty()
                .allSatisfy(problem -> assertThat(problem).contains(expected).doesNotContain("secret"));
    }

    @Test
    void refusesToDropTheColumnsOfAHistory() {
        assertThat(new Example("postgres-history.json")
                        .with(settings("drop.columns", "true"))
                        .problems(new PostgresSinkConnector()))
                .singleElement()
                .asString()
                .contains("Remove drop.columns");
    }

    @Test
    void namesARoleThatCanKeepNoPosition() {
        sql("CREATE ROLE " + keyspace + " LOGIN");

        assertThat(problems("connection.user", keyspace))
                .singleElement()
                .asString()
                .contains("USAGE and CREATE");
    }

    @Test
    void namesAMissingDatabase() {
        assertThat(problems("connection.url", url("absent") + "?password=secret"))
                .singleElement()
                .asString()
                .contains("Create the database")
                .doesNotContain("secret");
    }

    @Test
    void namesAnUnreachableServer() throws IOException {
        try (Socket notListening = new Socket()) {
            notListening.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            String url = "jdbc:postgresql://127.0.0.1:" + notListening.getLocalPort() + "/db";

            assertThat(problems("connection.url", url))
                    .singleElement()
                    .asString()
                    .contains(url, "Start it");
        }
    }
}
