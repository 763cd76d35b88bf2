package io.tailrace.sink.webhook;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.contract.Broker;
import io.tailrace.sink.contract.Connector;
import io.tailrace.sink.contract.Events;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The sink's tasks under a simulated worker, which goes back, rebalances and restarts. */
class RecoveryTest {
    private static final String TOPIC = "cdc-rows.shop.users";

    private final Events users = new Events("shop", "users").key("id", "int").column("name", "text");
    private final Broker broker = new Broker();
    private Receiver receiver;
    private Connector sink;

    @BeforeEach
    void start() throws IOException {
        receiver = new Receiver();
        broker.create(TOPIC, 1);
        sink = newSink();
    }

    private Connector newSink() {
        return new Connector(
                broker,
                WebhookSinkTask::new,
                Map.of(
                        "name",
                        "hook",
                        "connection.url",
                        receiver.url(),
                        "secret",
                        Receiver.SECRET,
                        "consumer.override.max.poll.records",
                        "500"));
    }

    @AfterEach
    void stop() {
        sink.kill();
        receiver.close();
    }

    @Test
    void aLaterPollDoesNotOvertakeOneThatFailed() throws IOException {
        AtomicInteger calls = new AtomicInteger();
        receiver.status = body -> calls.incrementAndGet() == 1 ? 500 : 204;
        List<String> expected = new ArrayList<>();
        for (int version = 1; version <= 3; version++) {
            for (int id = 0; id < 500; id++) {
                broker.append(users.update(version, List.of(id, "a"), List.of(id, "b")));
                expected.add("u" + id + "@" + version);
            }
        }

        sink.settle();

        assertThat(receiver.history()).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 40})
    void setAsideRowsOutlastARebalanceAndARestartAndArriveWhenTheyFit(int rows) throws IOException {
        receiver.status = body -> body.length() > 3000 ? 413 : 204;
        IntStream.range(0, rows).forEach(id -> broker.append(users.upsert(5, id, "x".repeat(5000))));
        broker.append(users.upsert(5, -1, "small"));
        sink.settle();

        sink.rebalance();
        sink.settle();
        sink.close();
        sink = newSink();
        sink.settle();

        assertThat(sink.note(TOPIC).setAside()).isEqualTo(rows);
        assertThat(sink.note(TOPIC).setAsideReason()).startsWith("At offset 0: the webhook answers 413");

        receiver.status = body -> 204;
        receiver.requests.clear();
        sink.runFor(Duration.ofMinutes(1));

        assertThat(sink.note(TOPIC).setAside()).isZero();
        assertThat(receiver.history())
                .containsAll(
                        IntStream.range(0, rows).mapToObj(id -> "c" + id + "@5").toList());
        assertThat(receiver.history().contains("c-1@5")).as("is read again").isEqualTo(rows > 24);
    }
}
