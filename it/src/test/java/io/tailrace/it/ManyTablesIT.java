package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A hundred tables are made, written and changed in a burst, as a migration tool does it. */
@Tag("long")
class ManyTablesIT {
    private static final int TABLES = 100;

    @TempDir
    Path scratch;

    @AfterEach
    void stop() {
        Stack.stop();
    }

    @Test
    void everyTableEndsEqual() throws Exception {
        Stack.startLean(options -> options);
        Stack.createKeyspace("many", 1);
        Stack.source().changeSchema("CREATE TABLE many.live (p int PRIMARY KEY, v int) WITH cdc = true");
        try (SteadyWriter writer = new SteadyWriter(Stack.source().session(), "many.live")) {
            writer.awaitFlow();
            onEach(
                    "CREATE TABLE %s (p int PRIMARY KEY, a text, b int) WITH cdc = true",
                    "UPDATE %s SET a = 'first', b = 1 WHERE p IN (1, 2, 3, 4)");
            onEach("ALTER TABLE %s ADD c set<int>", "UPDATE %s SET c = c + {1} WHERE p IN (2, 5)");
            onEach("ALTER TABLE %s DROP b", "DELETE FROM %s WHERE p = 1");
            writer.awaitFlow();
        }

        TopicRig.tailrace(scratch, "wait").assertStatus(0);
        assertThat(Stack.awaitEqual("many")).hasSize(TABLES + 1);
    }

    private static void onEach(String... statements) {
        IntStream.range(0, TABLES)
                .forEach(table -> Stream.of(statements).forEach(cql -> Stack.execute(cql.formatted("many.t" + table))));
    }
}
