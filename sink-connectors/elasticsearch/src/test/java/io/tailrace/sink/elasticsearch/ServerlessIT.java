package io.tailrace.sink.elasticsearch;

import static io.tailrace.sink.elasticsearch.Server.ELASTICSEARCH;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.contract.Broker;
import io.tailrace.sink.contract.Connector;
import io.tailrace.sink.contract.Cql;
import io.tailrace.sink.contract.Events;
import io.tailrace.sink.contract.Sink;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class ServerlessIT {
    private static final long VERSION = 1_800_000_000_000_000L;

    private final ServerlessProxy proxy;
    private final Map<String, String> settings;

    ServerlessIT() throws IOException {
        proxy = new ServerlessProxy();
        settings = ELASTICSEARCH.settings("connection.url", proxy.url(), "delete.retention.ms", "7200000");
    }

    @AfterEach
    void stopProxy() {
        proxy.close();
    }

    @Test
    void validationNeedsNoClusterApi() {
        assertThat(ValidationTest.problems(settings)).isEmpty();
    }

    @Test
    void anIndexThatWasMadeAnewBetweenTwoChecksIsFilledAgain() {
        ELASTICSEARCH.call("DELETE", "tailrace-state", "");
        Events events = new Events("hidden", "t").key("id", "int");
        Broker broker = new Broker();
        broker.create("cdc-rows.hidden.t", 1);
        broker.append(events.upsert(VERSION, 1));
        settings.put("name", "hidden");
        try (Connector sink = new Connector(broker, ElasticsearchSinkTask::new, settings);
                Sink writer = new Sink(new ElasticsearchSinkTask(), settings, false)) {
            sink.settle();
            ELASTICSEARCH.call("DELETE", "hidden.t", "");
            broker.append(events.upsert(VERSION, 2));
            writer.put(events.upsert(VERSION, 2));

            sink.runUntil(() -> assertThat(ELASTICSEARCH.ids("hidden.t")).containsExactlyInAnyOrder("1", "2"));
        }
    }

    @Test
    void aColumnMayChangeItsTypeAgainAndAgain() {
        try (Sink sink = new Sink(new ElasticsearchSinkTask(), settings, false)) {
            List<String> types = List.of("bigint", "inet", "boolean");
            List<Object> values = List.of(5L, "192.0.2.1", true);
            for (int i = 0; i < types.size(); i++) {
                Events events = new Events("retyped", "t").key("id", "int").column("v", Cql.type(types.get(i)), i + 1);
                sink.deliver(List.of(events.upsert(VERSION, i, values.get(i))));
            }
        }

        assertThat(ELASTICSEARCH.ids("retyped.t")).hasSize(3);
        assertThat(ELASTICSEARCH.ids("retyped.t", "{'term': {'v': true}}")).containsExactly("2");
    }
}
