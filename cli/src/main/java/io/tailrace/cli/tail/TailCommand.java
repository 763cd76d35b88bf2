package io.tailrace.cli.tail;

import io.tailrace.cli.common.ConfigOption;
import io.tailrace.cli.common.StandardStreams;
import io.tailrace.support.errors.SetupException;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "tail",
        header = "Print a table's events as they come.",
        description = "It joins no consumer group, and runs until Ctrl-C. With --json, each line is one event.")
public final class TailCommand implements Runnable {
    @Mixin
    ConfigOption options = new ConfigOption();

    @Parameters(paramLabel = "KEYSPACE.TABLE", description = "The table, without quotes.")
    String table = "";

    @Option(names = "--changes", description = "The agents' change events, and not the row events.")
    boolean changes;

    @Option(names = "--from-beginning", description = "Begin with the oldest event that Kafka holds.")
    boolean fromBeginning;

    @Option(names = "--no-follow", description = "Print all that Kafka holds now, and stop.")
    boolean noFollow;

    @Option(names = "--limit", paramLabel = "N", description = "Stop after this many events.")
    long limit = Long.MAX_VALUE;

    @Override
    public void run() {
        if (limit < 1) {
            throw new SetupException("--limit must be 1 or more.");
        }
        Tail.run(
                options.load().pipeline(),
                new Tail.Request(table, changes, fromBeginning || noFollow, !noFollow, limit, options.json),
                StandardStreams.open(),
                new PrintWriter(System.err, true, Charset.defaultCharset()));
    }
}
