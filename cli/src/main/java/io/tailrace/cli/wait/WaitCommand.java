package io.tailrace.cli.wait;

import io.tailrace.admin.completion.CompletionWait;
import io.tailrace.admin.status.Units;
import io.tailrace.cli.common.ConfigOption;
import io.tailrace.cli.common.ProgressLine;
import io.tailrace.cli.common.StandardOutput;
import io.tailrace.cli.common.TableParameter;
import io.tailrace.core.tables.TableName;
import io.tailrace.support.errors.SetupException;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.InstantSource;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "wait",
        header = "Wait until the sinks are complete up to a time.",
        description =
                "Exits with 0 once the sinks hold every write that Cassandra acknowledged before that time, and none is"
                        + " parked or set aside. Exits with 1 at the timeout, and names what holds them back. See docs/guides/watermarks.md.")
public final class WaitCommand implements Callable<Integer> {
    private static final long MAX_TIMEOUT_SECONDS = Duration.ofDays(365).toSeconds();

    @Mixin
    ConfigOption config = new ConfigOption();

    @Option(
            names = "--sink",
            paramLabel = "NAME",
            description = "A connector or a consumer group. Repeat it for several. Default: all sinks.")
    List<String> sinks = new ArrayList<>();

    @Option(
            names = "--time",
            paramLabel = "ISO-8601",
            description =
                    "As in 2026-01-31T00:00:00Z. Without an offset, it is this machine's local time. Default: now.")
    @Nullable
    String time;

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            description = "How long to wait; 0 checks once. Default: ${DEFAULT-VALUE}.")
    long timeout = 300;

    @Parameters(
            paramLabel = "KEYSPACE.TABLE",
            description = "Table names, without quotes. Default: all captured tables.")
    List<String> tables = new ArrayList<>();

    @Override
    public Integer call() {
        if (timeout < 0 || timeout > MAX_TIMEOUT_SECONDS) {
            throw new SetupException("--timeout must be from 0 to " + MAX_TIMEOUT_SECONDS + " seconds.");
        }
        var request = new CompletionWait.Request(
                sinks,
                tables.stream().map(TableParameter::parse).toList(),
                time == null ? null : TimeOption.parse(time, ZoneId.systemDefault()),
                Duration.ofSeconds(timeout));
        ProgressLine progress = new ProgressLine(System.err, ProgressLine.hasTerminal(), InstantSource.system());
        CompletionWait.Outcome outcome;
        try {
            outcome = CompletionWait.run(config.pipeline(), request, obstacle -> progress.say("Waiting: " + obstacle));
        } finally {
            progress.clear();
        }
        PrintWriter out = StandardOutput.open();
        if (outcome.obstacles().isEmpty()) {
            out.println("Complete up to " + outcome.time() + ": " + subject(outcome) + ".");
            return 0;
        }
        out.println("Not complete up to " + outcome.time() + ", after " + timeout + " s.");
        outcome.obstacles().forEach(out::println);
        return 1;
    }

    private static String subject(CompletionWait.Outcome outcome) {
        List<TableName> all = outcome.tables();
        return (all.size() == 1 ? all.get(0).toString() : Units.count(all.size(), "table"))
                + (outcome.sinks().isEmpty()
                        ? " in Kafka, with no sink to wait for"
                        : " in " + String.join(", ", outcome.sinks()));
    }
}
