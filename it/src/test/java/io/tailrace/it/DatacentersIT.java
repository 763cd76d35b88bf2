package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import com.datastax.oss.driver.api.core.config.DriverConfigLoader;
import io.tailrace.oracle.Comparison;
import io.tailrace.sandbox.layout.Endpoints;
import io.tailrace.sandbox.layout.Part;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Two nodes in the west and one in the east. Capture is narrowed to the west, and then moved to the east. */
@Tag("long")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class DatacentersIT {
    private static final String WEST = Endpoints.DATACENTER;
    private static final String EAST = "east";
    private static final String SETTING = "capture.datacenter";

    @TempDir
    static Path scratch;

    private static CqlSession east;

    @BeforeAll
    static void start() {
        Stack.startInstead(options ->
                options.nodes(3).datacenter(3, EAST).only(Part.AGENT, Part.RECONCILER, Part.CONNECT, Part.POSTGRES));
        Stack.source()
                .changeSchema("CREATE KEYSPACE spanning WITH replication = {'class': 'NetworkTopologyStrategy', '"
                        + WEST + "': 1, 'east': 1}");
        Stack.source().changeSchema("CREATE TABLE spanning.live (p int PRIMARY KEY, v int) WITH cdc = true");
        TopicRig.create("spanning.kept", 50);
        TopicRig.create("spanning.emptied", 50);
        Stack.awaitEqual("spanning");
        east = CqlSession.builder()
                .addContactPoint(Stack.endpoints().cassandra().get(2))
                .withLocalDatacenter(EAST)
                .withConfigLoader(DriverConfigLoader.programmaticBuilder()
                        .withDuration(DefaultDriverOption.REQUEST_TIMEOUT, Stack.TIMEOUT)
                        .withDuration(DefaultDriverOption.RECONNECTION_MAX_DELAY, Duration.ofSeconds(2))
                        .withBoolean(DefaultDriverOption.METADATA_SCHEMA_ENABLED, false)
                        .build())
                .build();
    }

    @AfterAll
    static void stop() {
        if (east != null) {
            east.close();
        }
        Stack.stop();
    }

    @Test
    @Order(1)
    void theOtherDatacenterNeedsNoAgentAndHoldsNothingBack() throws Exception {
        Stack.sandbox().stop("agent-3");
        assertThat(tailrace("wait", "--timeout", 12).assertStatus(1).out()).contains("127.0.0.3");

        Stack.options().setting(Part.AGENT, SETTING, WEST);
        List.of("agent-1", "agent-2").forEach(Stack.sandbox()::restart);
        assertThatThrownBy(() -> Stack.sandbox().restart("agent-3")).hasMessageContaining("but this node is in east");
        assertThat(tailrace("doctor").assertStatus(1).out()).contains("east is not captured, but", "cdc_enabled: true");

        restartEast(false);
        try (SteadyWriter writer = new SteadyWriter(east, "spanning.live")) {
            writer.awaitFlow();
            tailrace("snapshot", "spanning.live").assertStatus(0);
        }
        Stack.execute("INSERT INTO spanning.kept (p, v) VALUES (-1, 'brief') USING TTL 2");
        tailrace("wait", "--timeout", 60).assertStatus(0);
        awaitEqual();
        assertThat(tailrace("doctor").assertStatus(0).out()).contains("east is not captured.");
        tailrace("verify").assertStatus(0);
    }

    @Test
    @Order(2)
    void aKeyspaceWithNoWholeCopyThereIsRefused() throws Exception {
        Stack.createKeyspace("spread", 1);
        TopicRig.create("spread.t", 0);

        TopicRig.SOON.until(
                () -> Scraped.health("agent-1").contains("keyspace spread has no whole copy in datacenter " + WEST));
        Stack.source().changeSchema("DROP KEYSPACE spread");
    }

    @Test
    @Order(3)
    void captureMovesThroughAGapWhileTheSinkKeepsServing() throws Exception {
        try (SteadyWriter writer = new SteadyWriter(Stack.source().session(), "spanning.live")) {
            List.of("agent-1", "agent-2").forEach(Stack.sandbox()::stop);
            Stack.execute("TRUNCATE spanning.emptied");
            Stack.execute("DELETE FROM spanning.kept WHERE p = 0");
            restartEast(true);
            Stack.empty(Stack.sandbox().folder("agent-3"));
            Stack.options().setting(Part.AGENT, SETTING, EAST);
            Stack.sandbox().restart("agent-3");
            writer.awaitFlow();
        }

        tailrace("wait", "--timeout", 60).assertStatus(0);
        assertThat(Stack.query("SELECT p FROM spanning.emptied")).isEmpty();
        awaitEqual();
        try (TopicReader rows = TopicReader.rows("spanning.kept")) {
            assertThat(rows.all())
                    .filteredOn(event -> event.get("before.p") instanceof Integer key && key >= 0)
                    .extracting(event -> event.get("before.p"))
                    .containsExactly(0);
        }
    }

    private static void restartEast(boolean hasCdc) {
        Stack.options().setting("cassandra-3", "cdc_enabled", Boolean.toString(hasCdc));
        Stack.sandbox().restart("cassandra-3");
        TopicRig.SOON
                .ignoreExceptions()
                .until(() -> east.execute("SELECT key FROM system.local").one() != null);
    }

    /** Some agents are stopped on purpose. */
    private static void awaitEqual() {
        assertThat(Comparison.differences(new Comparison(
                                Stack.source(),
                                Stack.endpoints(),
                                table -> table.keyspace().equals("spanning"))
                        .settle(Comparison.STEADY, Stack.TIMEOUT)))
                .isEmpty();
    }

    private static Run.Result tailrace(Object... arguments) throws Exception {
        String settings = Files.readString(Stack.sandbox().settingsFile())
                .replaceAll(
                        "cassandra.nodes.*",
                        "cassandra.nodes="
                                + Stack.endpoints().cassandraAddresses().get(0));
        Path file = Files.writeString(scratch.resolve("west.properties"), settings);
        return Run.tailrace(
                scratch,
                Stream.concat(Stream.of(arguments), Stream.of("--config", file)).toArray());
    }
}
