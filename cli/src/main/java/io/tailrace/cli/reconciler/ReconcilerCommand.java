package io.tailrace.cli.reconciler;

import io.tailrace.reconciler.Reconciler;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "reconciler",
        header = "Merge change events into whole rows.",
        description = "Reads the agents' change topics and writes the row topics. It runs until Ctrl-C or SIGTERM.",
        footerHeading = "%nThe smallest settings file (docs/reference/settings.md has the rest):%n",
        footer = {
            "  topic.prefix=cdc",
            "  kafka.bootstrap.servers=localhost:9092",
            "  schema.registry.url=http://localhost:8081",
            "  state.dir=/var/lib/tailrace/reconciler"
        })
public final class ReconcilerCommand implements Runnable {
    @Option(names = "--config", paramLabel = "FILE", required = true, description = "The settings, as properties.")
    Path config = Path.of("");

    @Override
    public void run() {
        Reconciler.run(config);
    }
}
