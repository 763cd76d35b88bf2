package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Rows reach the first node past its commit log. They have one replica, so that no read repair logs them. */
@Tag("long")
class ImportIT {
    private static final String KEYSPACE = "imports";
    private static final Imports IMPORTS = new Imports(1, KEYSPACE);
    private static final Nodetool NODETOOL = new Nodetool(1);

    @BeforeAll
    static void stage() {
        Stack.createKeyspace(KEYSPACE, 1);
        Stack.source().changeSchema("CREATE TABLE imports.staged (p int PRIMARY KEY, v text)");
    }

    private static void make(String table) {
        Stack.source().changeSchema("CREATE TABLE imports." + table + " (p int PRIMARY KEY, v text) WITH cdc = true");
        write(table, 0, 40);
    }

    private static void write(String table, int from, int to) {
        IntStream.range(from, to)
                .forEach(p ->
                        Stack.execute("INSERT INTO imports." + table + " (p, v) VALUES (" + p + ", '" + table + "')"));
    }

    @Test
    void anImportIsResyncedAlsoIfItWasCompactedWhileTheAgentWasDownAndNothingElseIs() throws IOException {
        List<String> tables = List.of("watched", "unseen", "ordinary");
        tables.forEach(ImportIT::make);
        write("staged", 30, 50);
        IMPORTS.importRows("staged", "watched");
        Stack.awaitEqual(KEYSPACE);

        Stack.sandbox().stop("agent-1");
        try {
            NODETOOL.flush(KEYSPACE);
            tables.forEach(table -> write(table, 20, 30));
            NODETOOL.flush(KEYSPACE);
            IMPORTS.importRows("staged", "unseen");
            NODETOOL.compact(KEYSPACE);
        } finally {
            Stack.sandbox().restart("agent-1");
        }

        Stack.awaitEqual(KEYSPACE);
        tables.forEach(IMPORTS::awaitAccounted);
        assertThat(IMPORTS.resyncs("ordinary")).isZero();
        assertThat(IMPORTS.resyncs("watched")).isOne();
    }

    @Test
    void aTableThatIsMadeAgainIsCreditedWithItsOwnWrites() throws IOException {
        make("remade");
        Stack.awaitEqual(KEYSPACE);
        Stack.source().changeSchema("DROP TABLE imports.remade");
        make("remade");
        NODETOOL.flush(KEYSPACE);

        IMPORTS.awaitAccounted("remade");
        assertThat(Files.readString(Stack.sandbox().log("agent-1"))).doesNotContain("imports.remade is resynced");
    }

    @Test
    void filesThatLieInTheFolderForAWhileAreResyncedOnceTheyAreRefreshed() throws IOException {
        make("refreshed");
        write("staged", 30, 50);
        Imports.place(IMPORTS.copyOf("staged", "refreshed"), IMPORTS.folderOf("refreshed"));
        await().atMost(Stack.TIMEOUT).until(() -> IMPORTS.resyncs("refreshed") > 0);
        IMPORTS.awaitAccounted("refreshed");

        NODETOOL.refresh(KEYSPACE, "refreshed");

        Stack.awaitEqual(KEYSPACE);
    }

    @Test
    void aBulkLoadIsResyncedOnlyIfStreamsAreNotLogged() throws IOException {
        make("recorded");
        make("unrecorded");
        write("staged", 30, 50);
        NODETOOL.bulkLoad(IMPORTS.copyOf("staged", "recorded"));
        Path copy = IMPORTS.copyOf("staged", "unrecorded");
        NODETOOL.setCdcOnRepair(false);
        try {
            NODETOOL.bulkLoad(copy);
        } finally {
            NODETOOL.setCdcOnRepair(true);
        }

        Stack.awaitEqual(KEYSPACE);
        IMPORTS.awaitAccounted("recorded");
        assertThat(IMPORTS.resyncs("recorded")).isZero();
    }
}
