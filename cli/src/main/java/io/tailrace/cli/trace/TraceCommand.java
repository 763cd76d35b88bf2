package io.tailrace.cli.trace;

import io.tailrace.cli.common.ConfigOption;
import io.tailrace.cli.common.StandardOutput;
import io.tailrace.cli.common.TableParameter;
import io.tailrace.support.errors.SetupException;
import io.tailrace.verifier.RowTracer;
import io.tailrace.verifier.trace.RowTrace;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "trace",
        header = "Show one row in Cassandra, the row topic and each sink.",
        description =
                "Marks the differences, and lists the row's recent changes with their nodes and write times. Exits with 0"
                        + " if all copies are equal, 1 if one differs, and 2 if it could not tell.%nSee docs/guides/console.md.",
        sortOptions = false)
public final class TraceCommand implements Callable<Integer> {
    @Mixin
    ConfigOption config = new ConfigOption();

    @Parameters(index = "0", paramLabel = "KEYSPACE.TABLE", description = "Table name, without quotes.")
    String table = "";

    @Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "KEY",
            description = "The value of each primary key column, in order and without quotes.")
    List<String> key = new ArrayList<>();

    @Option(
            names = "--sink-file",
            paramLabel = "FILE",
            description = "Read sinks from a pipeline file or a connector's JSON, instead of from Connect. Repeatable.")
    List<Path> sinkFiles = new ArrayList<>();

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            description = "How long to search the topics for the row (default: ${DEFAULT-VALUE}).")
    int timeout = 10;

    @Option(names = "--json", description = "Print JSON.")
    boolean json;

    @Override
    public Integer call() {
        if (timeout < 1) {
            throw new SetupException("--timeout must be 1 or more.");
        }
        RowTrace trace = RowTracer.trace(
                config.pipeline(), TableParameter.parse(table), key, sinkFiles, Duration.ofSeconds(timeout));
        PrintWriter out = StandardOutput.open();
        if (json) {
            out.println(StandardOutput.json(trace));
        } else {
            TraceText.lines(trace).forEach(out::println);
        }
        return switch (trace.verdict()) {
            case EQUAL -> 0;
            case DIFFERENT -> 1;
            case UNKNOWN -> 2;
        };
    }
}
