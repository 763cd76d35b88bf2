package io.tailrace.cli.snapshot;

import io.tailrace.admin.kafka.PipelineClient;
import io.tailrace.admin.snapshot.DeliveryCheck;
import io.tailrace.admin.snapshot.TableSnapshot;
import io.tailrace.cli.common.ConfigOption;
import io.tailrace.cli.common.StandardOutput;
import io.tailrace.cli.common.TableParameter;
import io.tailrace.core.tables.TableName;
import io.tailrace.support.errors.SetupException;
import java.io.PrintWriter;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "snapshot",
        header = "Resync a table from the SSTables, or pause all snapshots.",
        description =
                "Sinks keep their rows and live changes keep flowing meanwhile. Shows each node's progress, and exits"
                        + " with 0 when all have finished, or with 1 if one cannot. See docs/guides/snapshots.md.")
public final class SnapshotCommand implements Callable<Integer> {
    @Mixin
    ConfigOption config = new ConfigOption();

    @Parameters(arity = "0..1", paramLabel = "KEYSPACE.TABLE", description = "Table name, without quotes.")
    @Nullable
    String table;

    @Option(
            names = "--pause",
            description = "Hold the snapshots of all tables where they are, until --resume. Live changes keep flowing.")
    boolean pause;

    @Option(names = "--resume", description = "Let the snapshots of all tables go on.")
    boolean resume;

    @Option(
            names = "--status",
            description = "Only show the latest snapshot's progress. Exits with 1 unless every sink has all of it.")
    boolean status;

    private final PrintWriter out = StandardOutput.open();

    @Override
    public Integer call() {
        if (Stream.of(table != null, pause, resume).filter(given -> given).count() != 1 || (status && table == null)) {
            throw new SetupException(
                    "Name one table as keyspace.table, or give only --pause or --resume, which are for all tables.");
        }
        return table == null ? pauseOrResume() : resync(TableParameter.parse(table));
    }

    private int pauseOrResume() {
        try (PipelineClient pipeline = new PipelineClient(config.pipeline())) {
            TableSnapshot.pauseAll(pipeline, pause);
        }
        out.println(
                pause
                        ? "Asked every agent to pause its snapshots. Their tables' watermarks stand still until you run this with --resume."
                        : "Asked every agent to go on with its snapshots.");
        return 0;
    }

    private int resync(TableName name) {
        try (PipelineClient pipeline = new PipelineClient(config.pipeline())) {
            TableSnapshot snapshot = new TableSnapshot(pipeline, name);
            if (status) {
                snapshot.nodes().forEach(this::print);
                return snapshot.isDone() && DeliveryCheck.run(pipeline, name, out::println) ? 0 : 1;
            }
            snapshot.request("tailrace snapshot");
            out.println("Asked every agent for a snapshot of " + name + ". It continues if you stop this command.");
            TableSnapshot.Outcome outcome = snapshot.follow(this::print);
            out.println(
                    switch (outcome) {
                        case DONE ->
                            "Every node has finished. The reconciler now removes the rows that no snapshot confirmed.";
                        case DROPPED -> name + " was dropped.";
                        case NOT_CAPTURED ->
                            name + " is not being captured. It is resynced automatically once it is again.";
                        case FAILED -> "The agent retries automatically once that is fixed. Follow it with --status.";
                    });
            return outcome == TableSnapshot.Outcome.DONE ? 0 : 1;
        }
    }

    private void print(UUID node, String state) {
        out.println("Node " + node + ": " + state);
    }
}
