package io.tailrace.it;

import static io.tailrace.it.TopicRig.SOON;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Order(12)
@Tag("long")
class RepartitionIT {
    @TempDir
    Path scratch;

    @BeforeAll
    static void start() {
        Stack.startLean(options -> options);
    }

    @AfterAll
    static void stop() {
        Stack.stop();
    }

    @Test
    void sinksServeThroughoutAndAnInterruptedRunCanBeRepeated() throws Exception {
        Stack.createKeyspace("grown", 1);
        TopicRig.create("grown.t", 40);
        Stack.source()
                .changeSchema(
                        "CREATE TABLE grown.pairs (p frozen<tuple<int, int>> PRIMARY KEY, v text) WITH cdc = true");
        for (int p = 0; p < 12; p++) {
            Stack.execute("INSERT INTO grown.pairs (p, v) VALUES ((" + p + "), 'short')");
        }
        TopicRig.create("grown.off", 8);
        Stack.awaitEqual("grown");
        Stack.source().changeSchema("ALTER TABLE grown.off WITH cdc = false");
        SOON.until(() -> TopicRig.tailrace(scratch, "status").out().contains("tailrace retire"));
        var services = Stack.sandbox().pids();

        try (Run interrupted = Run.start(
                scratch,
                "repartition",
                "--partitions",
                7,
                "--config",
                Stack.sandbox().settingsFile())) {
            SOON.until(() -> interrupted.outSoFar().contains("to pause"));
        }
        assertThat(TopicRig.tailrace(scratch, "snapshot", "grown.t").onlyError())
                .contains("tailrace repartition");
        Stack.execute("DELETE FROM grown.t WHERE p = 39");
        TopicRig.write("grown.t", 10, "second");
        TopicRig.tailrace(scratch, "repartition", "--partitions", "6").assertStatus(0);

        AtomicInteger fewest = new AtomicInteger(Integer.MAX_VALUE);
        SOON.until(() -> {
            fewest.accumulateAndGet(
                    Stack.query("SELECT v FROM grown.t UNION ALL SELECT v FROM grown.pairs")
                            .size(),
                    Math::min);
            return Stack.query("SELECT v FROM grown.t WHERE v = 'second'").size() == 10
                    && Stack.query("SELECT v FROM grown.t").size() == 39;
        });
        assertThat(fewest).hasValueGreaterThanOrEqualTo(39 + 12);
        assertThat(TopicRig.awaitFilled("cdc-rows.grown.pairs")).hasSize(12);
        TopicRig.write("grown.t", 39, "third");
        TopicRig.tailrace(scratch, "wait", "grown.t").assertStatus(0);
        assertThat(Stack.query("SELECT v FROM grown.t")).hasSize(39).containsOnly("third");
        Stack.awaitEqual("grown");

        assertThat(TopicRig.describe("cdc.grown.t").partitions()).hasSize(6);
        assertThat(Stack.sandbox().pids()).isEqualTo(services);
        try (RowHistory history = new RowHistory("cdc-rows.grown.t")) {
            assertThat(history.rows()).hasSize(39);
            assertThat(history.events()).isEqualTo(40 + 1 + 10 + 39);
        }
        assertThat(TopicRig.tailrace(scratch, "repartition", "--partitions", "6")
                        .assertStatus(0)
                        .out())
                .contains("already");

        Stack.source().changeSchema("DROP TABLE grown.off");
        TopicRig.awaitInPostgres("grown.off", 0, "first");

        TopicRig.delete("cdc-control", "cdc-reconciler-state-changelog");
        TopicRig.write("grown.t", 39, "fourth");
        TopicRig.tailrace(scratch, "wait", "grown.t").assertStatus(0);
        assertThat(Stack.query("SELECT v FROM grown.t")).hasSize(39).containsOnly("fourth");
        Stack.awaitEqual("grown");
        assertThat(TopicRig.describe("cdc-control").partitions()).hasSize(6);
    }
}
