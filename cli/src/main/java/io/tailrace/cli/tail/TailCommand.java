package io.tailrace.cli.tail;

import io.tailrace.admin.tail.TableTail;
import io.tailrace.cli.common.ConfigOption;
import io.tailrace.cli.common.StandardOutput;
import io.tailrace.cli.common.TableParameter;
import io.tailrace.support.errors.SetupException;
import java.io.PrintWriter;
import java.time.Instant;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "tail",
        header = "Print a table's events as they arrive.",
        description = "Joins no consumer group. Runs until Ctrl-C, unless --no-follow or --limit is given.")
public final class TailCommand implements Runnable {
    @Mixin
    ConfigOption config = new ConfigOption();

    @Mixin
    TableParameter table = new TableParameter();

    @Option(names = "--json", description = "Print each event as one line of JSON.")
    boolean json;

    @Option(names = "--changes", description = "Print the agents' change events instead of the row events.")
    boolean changes;

    @Option(names = "--from-beginning", description = "Start at the oldest event in the topic.")
    boolean fromBeginning;

    @Option(names = "--no-follow", description = "Print the events that are in the topic now, and exit.")
    boolean noFollow;

    @Option(names = "--limit", paramLabel = "N", description = "Exit after this many events.")
    long limit = Long.MAX_VALUE;

    private final PrintWriter out = StandardOutput.open();
    private long printed;

    @Override
    public void run() {
        if (limit < 1) {
            throw new SetupException("--limit must be 1 or more.");
        }
        try (TableTail tail = new TableTail(config.pipeline(), table.name(), changes, fromBeginning || noFollow)) {
            if (!noFollow) {
                System.err.println("Following " + tail.topic() + ". Ctrl-C stops it.");
            }
            // An error means that nobody reads the output any more. Asking for it also flushes.
            tail.read(!noFollow, () -> !out.checkError() && printed < limit, this::print);
        }
    }

    private void print(TableTail.Event event) {
        if (printed == limit) {
            return;
        }
        if (event.problem() == null) {
            String text = json
                    ? EventText.json(event)
                    : Instant.ofEpochMilli(event.raw().timestamp()) + " "
                            + String.join("\n", EventText.lines(event, changes));
            // Not println, which would flush each line.
            out.print(text + "\n");
            printed++;
        } else {
            out.flush();
            System.err.println("Offset " + event.raw().offset() + " of partition "
                    + event.raw().partition() + " is not an event: " + event.problem());
        }
    }
}
