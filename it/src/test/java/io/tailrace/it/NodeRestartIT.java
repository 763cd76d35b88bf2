package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sandbox.layout.Part;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** The ways in which a node can come back. It syncs its log only as it stops, so all that is published is read ahead. */
@Order(1)
@Tag("long")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class NodeRestartIT {
    private static final String KEYSPACE = "restarts";
    private static final Imports IMPORTS = new Imports(1, KEYSPACE);
    private static final List<String> TABLES = List.of("t", "restored", "ordinary");

    @BeforeAll
    static void start() {
        Stack.startLean(options -> options.setting(Part.CASSANDRA, "commitlog_sync_period", "1h"));
        Stack.createKeyspace(KEYSPACE, 1);
        Stack.source().changeSchema("CREATE TABLE restarts.staged (p int PRIMARY KEY)");
        TABLES.forEach(table ->
                Stack.source().changeSchema("CREATE TABLE restarts." + table + " (p int PRIMARY KEY) WITH cdc = true"));
    }

    @AfterAll
    static void stop() {
        Stack.stop();
    }

    private static void insert(String table, int key) {
        Stack.execute("INSERT INTO restarts." + table + " (p) VALUES (" + key + ")");
    }

    private static void restartNode() {
        Stack.disconnect();
        Stack.sandbox().restart("cassandra-1");
    }

    @Test
    @Order(1)
    void aKillThatLosesNothingAndACleanRestartCauseNoResync() throws IOException {
        TABLES.forEach(table -> insert(table, 1));
        Stack.awaitEqual(KEYSPACE);
        Stack.sandbox().kill("cassandra-1");
        restartNode();
        insert("t", 2);
        Stack.awaitEqual(KEYSPACE);
        Stack.sandbox().kill("agent-1");
        restartNode();
        Stack.sandbox().restart("agent-1");
        insert("t", 3);

        Stack.awaitEqual(KEYSPACE);
        IMPORTS.awaitAccounted("t");
        assertThat(IMPORTS.resyncs("t")).isZero();
    }

    @Test
    @Order(2)
    void whatCameWhileTheNodeWasDownOrRanWithoutCdcIsResyncedThoughTheAgentWasDown() throws IOException {
        insert("staged", 10);
        Path copy = IMPORTS.copyOf("staged", "restored");
        Path folder = IMPORTS.folderOf("restored");
        // Overwrites, so that the count of partitions proves nothing.
        List.of(4, 4, 4, 4).forEach(key -> insert("t", key));
        Stack.sandbox().stop("agent-1");
        Stack.options().setting(Part.CASSANDRA, "cdc_enabled", "false");
        restartNode();
        insert("t", 11);
        Stack.sandbox().stop("cassandra-1");
        Imports.place(copy, folder);
        Stack.options().setting(Part.CASSANDRA, "cdc_enabled", "true");
        restartNode();
        Stack.sandbox().restart("agent-1");

        Stack.awaitEqual(KEYSPACE);
        TABLES.forEach(IMPORTS::awaitAccounted);
        assertThat(IMPORTS.resyncs("ordinary")).isZero();
    }

    @Test
    @Order(3)
    void writesThatAPowerFailureTookLeaveTheSinksThoughTheOffsetsAreOlder() throws IOException {
        new Nodetool(1).flush(KEYSPACE);
        Path offsets = Stack.sandbox().folder("agent-1").resolve("offsets/offsets.json");
        byte[] older = Files.readAllBytes(offsets);
        insert("t", 20);
        Stack.execute("DELETE FROM restarts.ordinary WHERE p = 1");
        Stack.awaitEqual(KEYSPACE);

        new PowerFailure(1).strike();
        Files.write(offsets, older);
        restartNode();
        Stack.sandbox().restart("agent-1");

        assertThat(Stack.source().session().execute("SELECT p FROM restarts.t WHERE p = 20"))
                .isEmpty();
        Stack.awaitEqual(KEYSPACE);
    }
}
