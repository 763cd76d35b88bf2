package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tailrace.sandbox.layout.Part;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class ThreeBrokersIT {
    @AfterAll
    static void stop() {
        Stack.stop();
    }

    @Test
    void topicsWithThreeReplicasNeedTwoInSync() throws Exception {
        Stack.startLean(options -> options);
        Stream.of(2, 3).map(Stack.sandbox()::addBroker).forEach(Stack.sandbox()::restart);
        Stack.options().setting(Part.AGENT, "topic.replication.factor", "3");
        Stack.sandbox().restart("agent-1");

        Stack.play("durable", """
                CREATE KEYSPACE durable WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1};
                CREATE TABLE durable.t (p int PRIMARY KEY) WITH cdc = true;
                INSERT INTO durable.t (p) VALUES (1);
                """);

        await().atMost(Stack.TIMEOUT)
                .untilAsserted(() -> assertThat(minInSync("cdc.durable.t")).isEqualTo("2"));
        assertThat(minInSync("cdc-rows.durable.t"))
                .as("with the reconciler's single replica")
                .isEqualTo("1");
    }

    private static String minInSync(String topic) throws Exception {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        try (Admin admin = Stack.admin()) {
            return admin.describeConfigs(List.of(resource))
                    .all()
                    .get()
                    .get(resource)
                    .get("min.insync.replicas")
                    .value();
        }
    }
}
