package io.tailrace.cli.repartition;

import io.tailrace.admin.topics.Repartitioning;
import io.tailrace.agent.AgentFile;
import io.tailrace.cli.common.StandardStreams;
import io.tailrace.reconciler.Reconciler;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "repartition",
        header = "Change the partition count, while everything runs.",
        description = "Every table is resynced, and sinks serve their old rows until then. If it is interrupted, run it"
                + " again. See docs/reference/topics.md.")
public final class RepartitionCommand implements Runnable {
    @Option(
            names = "--config",
            paramLabel = "FILE",
            required = true,
            description = "The shared settings, an agent's, a reconciler's, or a sandbox's tailrace.properties.")
    Path config = Path.of("");

    @Option(names = "--partitions", paramLabel = "N", required = true, description = "The new count.")
    int partitions;

    @Override
    public void run() {
        Repartitioning.run(
                AgentFile.load(config, Reconciler.settingNames()).pipeline(), partitions, StandardStreams.open());
    }
}
