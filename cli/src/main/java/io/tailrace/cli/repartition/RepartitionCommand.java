package io.tailrace.cli.repartition;

import io.tailrace.admin.topics.Repartitioning;
import io.tailrace.cli.common.ConfigOption;
import io.tailrace.pipeline.config.PipelineSettings;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "repartition",
        header = "Change the partition count of a running pipeline.",
        description = "Resyncs every table. Sinks keep serving their existing rows meanwhile. If interrupted, run it"
                + " again. See docs/reference/topics.md.")
public final class RepartitionCommand implements Runnable {
    @Mixin
    ConfigOption config = new ConfigOption();

    @Option(names = "--partitions", paramLabel = "N", required = true, description = "New number of partitions.")
    int partitions;

    @Override
    public void run() {
        PipelineSettings settings = config.pipeline();
        String waiting =
                "Waiting for the sources and reconcilers to pause. If this command is interrupted, run it again.";
        String outcome = Repartitioning.run(settings, partitions, () -> System.out.println(waiting))
                ? ". Every table is being resynced, and sinks serve their old rows until then: see tailrace status."
                : " already.";
        System.out.println("The prefix " + settings.topicPrefix() + " has " + partitions + " partitions" + outcome);
    }
}
