package io.tailrace.cli.retire;

import io.tailrace.admin.topics.Retirement;
import io.tailrace.cli.common.ConfigOption;
import io.tailrace.cli.common.TableParameter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "retire",
        header = "Delete the topics and state of a table that is no longer captured.",
        description = "Deletes its topics, schema subjects, parked changes, control records and reconciler state. Sinks"
                + " keep their data. If interrupted, run it again. See docs/reference/topics.md.")
public final class RetireCommand implements Runnable {
    @Mixin
    ConfigOption config = new ConfigOption();

    @Mixin
    TableParameter table = new TableParameter();

    @Override
    public void run() {
        Retirement.run(config.pipeline(), table.name());
        System.out.println("Retired " + table.name() + ". Sinks keep their copies of it, which are yours to drop.");
    }
}
