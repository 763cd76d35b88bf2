package io.tailrace.sink.elasticsearch;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tailrace.sink.contract.Cql;
import io.tailrace.sink.contract.Events;
import io.tailrace.sink.contract.HealingContract;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.connect.sink.SinkTask;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("long")
class HealingIT extends HealingContract {
    private static final Duration NOTICE = Duration.ofSeconds(30);

    private final String index = keyspace + ".t";

    Server server() {
        return Server.ELASTICSEARCH;
    }

    @ParameterizedTest(name = "over the closed index: {0}")
    @ValueSource(booleans = {false, true})
    void anIndexThatIsRestoredAloneIsBroughtUpToDate(boolean isClosed) throws Exception {
        String snapshot = "_snapshot/" + keyspace + "/older";
        server().call("PUT", "_snapshot/" + keyspace, "{'type': 'fs', 'settings': {'location': '" + keyspace + "'}}");
        server().call(
                        "PUT",
                        snapshot + "?wait_for_completion=true",
                        "{'indices': '" + index + "', 'include_global_state': false}");
        IntStream.range(0, 10).forEach(p -> upsert(p, "second"));
        IntStream.range(10, 20).forEach(this::delete);
        assertSettlesEqual();

        server().call(isClosed ? "POST" : "DELETE", index + (isClosed ? "/_close" : ""), "");
        server().call("POST", snapshot + "/_restore?wait_for_completion=true", "");
        sink.runFor(NOTICE);

        assertSettlesEqual();
    }

    @Test
    void aColumnWithAnotherTypeLosesNoRow() throws Exception {
        broker.append(with("bigint", 1).upsert(1_900_000_000_000_000L, 1, 0, "first", 5L));
        assertSettlesEqual();

        broker.append(with("inet", 2).upsert(1_900_000_000_000_000L, 2, 0, "first", "192.0.2.1"));
        delete(3);
        sink.runFor(NOTICE);

        assertSettlesEqual();
        assertThat(server().ids(index, "{'term': {'more': '192.0.2.0/24'}}")).containsExactly("2:0");
        assertThat(sink.note(topic).setAside()).isZero();
    }

    @Test
    void aSweepLeavesTheUsersDocumentsInTheUsersIndex() {
        String theirs = keyspace + "-theirs";
        server().call("PUT", theirs + "/_doc/mine", "{'note': 'by hand'}");
        sink.close();

        sink = start(Map.of("index.name.format", theirs));
        sink.runFor(NOTICE);
        sink.settle();

        assertThat(server().ids(theirs)).contains("mine", "1:0");
    }

    private Events with(String type, long definedAt) {
        return new Events(keyspace, "t")
                .key("p", "int")
                .key("c", "int")
                .column("v", "text")
                .column("more", Cql.type(type), definedAt);
    }

    @Override
    protected SinkTask newTask() {
        return new ElasticsearchSinkTask();
    }

    @Override
    protected int port() {
        return URI.create(server().url()).getPort();
    }

    @Override
    protected Map<String, String> settings(int port) {
        return Map.of("connection.url", "http://127.0.0.1:" + port);
    }

    @Override
    protected List<String> read() {
        return server().sources(index).stream().map(JsonNode::toString).toList();
    }

    @Override
    protected void wipe() {
        server().call("DELETE", index, "");
    }

    @Override
    protected AutoCloseable block() {
        server().call("POST", index + "/_close", "");
        return () -> server().call("POST", index + "/_open", "");
    }

    @Override
    protected String readWatermark() {
        String id = "watermark:" + keyspace + ":" + index;
        return server().call("POST", "tailrace-state/_mget", "{'ids': ['" + id + "']}")
                .at("/docs/0/_source/complete_until")
                .asText(null);
    }
}
