package io.tailrace.cli.reconciler;

import io.tailrace.reconciler.Reconciler;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "reconciler",
        header = "Merge change events into whole rows.",
        description = "Reads the agents' change topics and writes the row topics. Runs until Ctrl-C or SIGTERM.",
        footerHeading = "%nMinimal settings file (see docs/reference/settings.md for all settings):%n",
        footer = {
            "  topic.prefix=cdc",
            "  kafka.bootstrap.servers=localhost:9092",
            "  schema.registry.url=http://localhost:8081",
            "  state.dir=/var/lib/tailrace/reconciler"
        })
public final class ReconcilerCommand implements Runnable {
    @Option(names = "--config", paramLabel = "FILE", required = true, description = "Settings file (Java properties).")
    Path config = Path.of("");

    @Override
    public void run() {
        Reconciler.run(config);
    }
}
