package io.tailrace.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.it.Lake;
import io.tailrace.it.Stack;
import io.tailrace.it.Tampering;
import io.tailrace.support.process.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import redis.clients.jedis.Jedis;

/** What people do to a sink's target: they wipe it, restore an older backup, or block one table. Nobody tells the sink. */
record Targets(Processes processes, Workload workload, Marks marks) {
    /** The table that it loses never changes, so only a replay can bring its rows back. */
    Fault wipe(String target) {
        return Fault.on(target, () -> {
            marks.pass();
            switch (target) {
                case "postgres" ->
                    Patience.until("the tables to be dropped", () -> {
                        Tampering.postgres("DROP TABLE " + Resyncs.STOCK + ", " + Workload.LEDGER + ", "
                                + WatermarkChecker.TABLES.get(0));
                        return true;
                    });
                case "elasticsearch" ->
                    Patience.get(
                            "the index to be deleted",
                            () -> Tampering.elasticsearch("DELETE", "/" + Resyncs.STOCK, ""));
                default -> {
                    try (Jedis redis = Tampering.redis()) {
                        assertThat(redis.flushAll()).isEqualTo("OK");
                    }
                }
            }
            return "it lost " + Resyncs.STOCK;
        });
    }

    /** The server comes back with the files that it had some marks ago. */
    Fault restore(String target) {
        return Fault.on(target, () -> {
            Path folder = Stack.sandbox().folder(target);
            Path backup = folder.resolveSibling(target + "-backup");
            processes.stop(target);
            assertThat(new ProcessBuilder("cp", "-a", folder.toString(), backup.toString())
                            .start()
                            .waitFor())
                    .isZero();
            processes.start(target);
            workload.await(2 * Workload.PER_SECOND);
            marks.pass();
            processes.stop(target);
            Stack.empty(folder);
            Files.delete(folder);
            Files.move(backup, folder);
            processes.start(target);
            return "it went back to a backup from before rows that it had held";
        });
    }

    /** Tables' folders vanish under the running sink. It has no server, so the fault is the worker's. */
    Fault wipeIceberg() {
        return Fault.on("connect", () -> {
            marks.pass();
            for (String table : List.of(Resyncs.STOCK, Workload.LEDGER, WatermarkChecker.TABLES.get(0))) {
                discard(Lake.folderOf(table));
            }
            return "it lost " + Resyncs.STOCK;
        });
    }

    /** The sink comes back to the folder that it had some marks ago. */
    Fault restoreIceberg() {
        return Fault.on("connect", () -> {
            Path folder = Stack.endpoints().iceberg();
            Path backup = folder.resolveSibling("iceberg-backup");
            processes.pause("connect");
            Folders.copy(folder, backup);
            processes.resume("connect");
            workload.await(2 * Workload.PER_SECOND);
            marks.pass();
            processes.stop("connect");
            processes.whileAway("iceberg", () -> {
                discard(folder);
                return Files.move(backup, folder);
            });
            processes.start("connect");
            return "it went back to a backup from before rows that it had held";
        });
    }

    /** In one step, as readers and the sink see it. */
    private static void discard(Path folder) throws IOException {
        Path bin = Files.createTempDirectory(Stack.sandbox().dir(), "discarded");
        Files.move(folder, bin.resolve("folder"));
        Folders.delete(bin);
    }

    /** The ledger gets new rows all the time, and the marks must pass it. */
    Fault lockTable() {
        return Fault.on("postgres", () -> {
            try (Connection holder = Stack.postgres()) {
                holder.setAutoCommit(false);
                Patience.until("a lock", () -> {
                    holder.rollback();
                    return !holder.createStatement().execute("LOCK TABLE " + Workload.LEDGER);
                });
                return passBlocked();
            }
        });
    }

    Fault closeIndex() {
        return Fault.on("elasticsearch", () -> {
            Patience.get(
                    "a closed index", () -> Tampering.elasticsearch("POST", "/" + Workload.LEDGER + "/_close", ""));
            try {
                return passBlocked();
            } finally {
                Tampering.elasticsearch("POST", "/" + Workload.LEDGER + "/_open", "");
            }
        });
    }

    private String passBlocked() {
        workload.await(2 * Workload.PER_SECOND);
        marks.pass();
        marks.pass();
        return "another table flowed while " + Workload.LEDGER + " was blocked";
    }
}
