package io.tailrace.it;

import static io.tailrace.it.scylla.RandomStatements.key;
import static io.tailrace.it.scylla.Statement.Assignment.set;
import static io.tailrace.it.scylla.Statement.Write.insert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.tools.attach.VirtualMachine;
import io.tailrace.core.tables.TableName;
import io.tailrace.it.scylla.Database;
import io.tailrace.it.scylla.EmulatedScylla;
import io.tailrace.it.scylla.LogModel;
import io.tailrace.it.scylla.RandomStatements;
import io.tailrace.it.scylla.ScyllaPaging;
import io.tailrace.pipeline.control.CaptureStop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The scenarios on Cassandra, with a model of ScyllaDB's log. Those here need a log that can be forged. */
@Tag("long")
class ScyllaIT extends ScyllaScenarios {
    @Override
    String prefix() {
        return "scylla";
    }

    @Override
    Database open() {
        return new EmulatedScylla(Stack.source(), Stack.endpoints().cassandra());
    }

    @Test
    @Order(36)
    void aWriteFarBehindTheRescanIsFoundAndLivesFromItsArrival() throws Exception {
        long generation = generation(TABLETS);
        database.run(models.get(TABLETS), insert(key(35, 0, 0), 1800, set("v", 1)), Duration.ofMinutes(45));
        pipeline.awaitEqual(database, TABLETS);
        assertThat(has(TABLETS, 35)).isTrue();
        assertThat(generation(TABLETS)).isEqualTo(generation);
    }

    @Test
    @Order(37)
    void aTableThatOnlyLooksMissingKeepsItsRows() {
        ScyllaPaging paging = ((EmulatedScylla) database).paging();
        long generation = generation(VNODES);
        paging.omitFromSchema(VNODES);
        try {
            database.changeSchema("CREATE TYPE " + Database.VNODES + ".unused (a int)");
            await().atMost(Stack.TIMEOUT).until(() -> paging.omissions() > 20);
        } finally {
            paging.omitFromSchema(null);
        }
        write(5, VNODES);
        pipeline.awaitEqual(database, VNODES);
        assertThat(generation(VNODES)).isEqualTo(generation);
    }

    @Test
    @Order(95)
    void aDeniedTableStopsAloneAndAStrayTopicIsFixed() throws Exception {
        ScyllaPaging paging = ((EmulatedScylla) database).paging();
        TableName stray = new TableName(Database.VNODES, "stray");
        models.put(stray, database.create(RandomStatements.table(stray)));
        database.setCdc(models.get(stray).table(), Map.of());
        write(10, stray);
        try (Admin admin = Stack.admin()) {
            admin.createTopics(List.of(new NewTopic(prefix() + "." + stray, 1, (short) 1)))
                    .all()
                    .get();
        }
        pipeline.register(Map.of(TABLES, VNODES + "," + TABLETS + "," + OLDER + "," + stray));
        paging.denyLogOf(OLDER);
        try {
            awaitStop(OLDER, CaptureStop.Kind.IMPOSSIBLE, "no SELECT permission");
            write(10, VNODES, OLDER);
            awaitTimePassing();
            pipeline.awaitEqual(database, VNODES, stray);
        } finally {
            paging.denyLogOf(null);
        }
        pipeline.awaitEqual(database, OLDER);
    }

    @Test
    @Order(100)
    void whatCannotBePublishedIsParkedAndTheRestFlowsOn() throws Exception {
        pipeline.register(Map.of("max.event.bytes", "2000", "tasks.max", "2"));
        await().atMost(Stack.TIMEOUT)
                .until(() -> pipeline.request("GET", "/tasks", "")
                                .findValuesAsText("max.event.bytes")
                                .size()
                        == 2);
        pipeline.stop();
        Map<String, Object> unknown = new HashMap<>(key(40, 0, 0));
        unknown.put(LogModel.OPERATION, (byte) 42);
        // It stands for a write that this release cannot read.
        database.session().execute(insert(key(40, 0, 0), 0).toCql(OLDER, System.currentTimeMillis() * 1000));
        ((EmulatedScylla) database)
                .write(OLDER, List.of(new LogModel.Logged(System.currentTimeMillis() * 1000, unknown)));
        database.run(models.get(VNODES), insert(key(40, 0, 1), 0, set("v", 1), set("t", "secret".repeat(500))));
        pipeline.request("PUT", "/resume", "");
        await().atMost(Stack.TIMEOUT).until(() -> pipeline.parkedReasons().contains("does not know its cdc$operation"));
        await().atMost(Stack.TIMEOUT).until(() -> has(OLDER, 40));

        // The resync removes the entry that it has made up for.
        await().atMost(Stack.TIMEOUT).untilAsserted(() -> {
            try (Run list = pipeline.tailrace("parked", "list")) {
                assertThat(list.finish().out())
                        .contains("is over max.event.bytes", "1 parked")
                        .doesNotContain("cdc$operation", "secret");
            }
        });
        try (Run replay = pipeline.tailrace("parked", "replay")) {
            assertThat(replay.finish().out()).contains("Replayed 1");
        }
        pipeline.awaitEqual(database, VNODES, OLDER);
    }

    @Test
    @Order(110)
    @SuppressWarnings("BanJNDI") // The peer is the sandbox's own worker.
    void theWorkerShowsTheMetrics() throws Exception {
        VirtualMachine worker =
                VirtualMachine.attach(Stack.sandbox().pids().get("connect").toString());
        try (JMXConnector jmx = JMXConnectorFactory.connect(new JMXServiceURL(worker.startLocalManagementAgent()))) {
            MBeanServerConnection beans = jmx.getMBeanServerConnection();
            ObjectName task = new ObjectName("kafka.connect:type=plugins,connector=scylla,task=0");
            await().atMost(Stack.TIMEOUT).untilAsserted(() -> {
                assertThat((Double) beans.getAttribute(task, "queries-total")).isPositive();
                assertThat((Double) beans.getAttribute(task, "lag-ms")).isBetween(500.0, 5000.0);
                assertThat((Double) beans.getAttribute(task, "stalled-tables")).isZero();
            });
        } finally {
            worker.detach();
        }
    }

    @Test
    @Order(115)
    void theTasksFollowAChangeOfThePartitionCount() throws Exception {
        // Only a snapshot can bring a row that the log lacks.
        database.session().execute(insert(key(37, 0, 0), 0).toCql(OLDER, System.currentTimeMillis() * 1000));
        try (Run command = pipeline.tailrace("repartition", "--partitions", 3)) {
            command.finish().assertStatus(0);
        }
        write(10, OLDER);
        pipeline.awaitEqual(database, OLDER);
    }

    /** A benchmark: it prints the time from a write to its row in Postgres. */
    @Test
    @Order(120)
    void lag() {
        List<Long> millis = new ArrayList<>();
        for (int partition = 1000; partition < 1030; partition++) {
            int written = partition;
            long start = System.nanoTime();
            // Writes fall anywhere between two reads of the log.
            Duration pause = Duration.ofMillis(random.nextInt(500));
            await().pollDelay(pause).until(() -> true);
            database.run(models.get(OLDER), insert(key(written, 0, 0), 0));
            await().atMost(Stack.TIMEOUT).pollInterval(Duration.ofMillis(40)).until(() -> has(OLDER, written));
            millis.add(Duration.ofNanos(System.nanoTime() - start).minus(pause).toMillis());
        }
        Collections.sort(millis);
        System.out.println(
                "From a write to Postgres: median " + millis.get(15) + " ms, longest " + millis.get(29) + " ms");
    }
}
