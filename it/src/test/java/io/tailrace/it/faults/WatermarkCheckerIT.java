package io.tailrace.it.faults;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.it.Stack;
import io.tailrace.pipeline.control.Heartbeat;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.sandbox.layout.Endpoints;
import io.tailrace.sandbox.layout.Part;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Breaks the watermark's rule on purpose, to show that the {@link WatermarkChecker} can fail. */
@Order(13)
@Tag("long")
class WatermarkCheckerIT {
    @BeforeAll
    static void start() {
        Stack.startInstead(options -> options.nodes(Stack.NODES).with(Part.ICEBERG));
    }

    @AfterAll
    static void stop() {
        Stack.stop();
    }

    @Test
    void aFrozenAgentHoldsTheWatermarksBackAndAHeartbeatForgedInItsNameIsFoundOut() {
        Processes processes = new Processes();
        try (Workload workload = new Workload(processes, 1)) {
            workload.start();
            WatermarkChecker checker = new WatermarkChecker(processes, 1);
            try (checker;
                    KafkaProducer<byte[], byte[]> producer = Stack.producer()) {
                checker.awaitEverySink();
                processes.pause("agent-1");
                workload.await(10 * Workload.PER_SECOND);
                assertThat(checker.lies()).isEmpty();

                Set<UUID> peers = IntStream.rangeClosed(2, Stack.NODES)
                        .mapToObj(node -> Stack.node(node).getHostId())
                        .collect(toSet());
                Patience.until("a lie in every sink", () -> {
                    long now = System.currentTimeMillis();
                    Heartbeat forged = new Heartbeat(Stack.node(1).getHostId(), now, now, peers);
                    producer.send(forged.records(new TopicNames(Endpoints.TOPIC_PREFIX), 1)
                                    .get(0))
                            .get();
                    List<String> lies = checker.lies();
                    return WatermarkPlace.ofSandbox().stream()
                            .allMatch(sink -> lies.stream().anyMatch(lie -> lie.startsWith(sink + " lacked")));
                });
                System.out.println(checker.lies().get(0));
            } finally {
                processes.resume("agent-1");
            }
        }
    }
}
