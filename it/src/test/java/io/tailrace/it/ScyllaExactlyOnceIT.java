package io.tailrace.it;

import static io.tailrace.it.ScyllaScenarios.VNODES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tailrace.it.scylla.Database;
import io.tailrace.it.scylla.EmulatedScylla;
import io.tailrace.it.scylla.RandomStatements;
import io.tailrace.sandbox.layout.Part;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The connector tells such a worker by one of its metrics, which only a real one can show to be there in time. */
@Order(2)
@Tag("long")
class ScyllaExactlyOnceIT {
    @AfterAll
    static void stop() {
        Stack.stop();
    }

    @Test
    void theTasksRefuseAWorkerWithExactlyOnceSources(@TempDir Path scratch) throws Exception {
        Stack.startLean(options -> options.setting(Part.CONNECT, "exactly.once.source.support", "enabled"));
        try (ScyllaPipeline pipeline = new ScyllaPipeline("scylla", scratch);
                Database database =
                        new EmulatedScylla(Stack.source(), Stack.endpoints().cassandra())) {
            database.setCdc(database.create(RandomStatements.table(VNODES)).table(), Map.of());
            Map<String, String> settings = new HashMap<>(database.settings());
            settings.put(ScyllaScenarios.TABLES, VNODES.toString());

            pipeline.register(settings);

            await().atMost(Stack.TIMEOUT)
                    .untilAsserted(() -> assertThat(ExampleConnector.get("/connectors?expand=status")
                                    .findValuesAsText("trace"))
                            .isNotEmpty()
                            .allMatch(trace -> trace.contains("exactly.once.source.support=enabled")));
        }
    }
}
