package io.tailrace.cli.snapshot;

import io.tailrace.admin.status.DeliveryCheck;
import io.tailrace.agent.AgentFile;
import io.tailrace.agent.ResyncCommand;
import io.tailrace.core.tables.TableName;
import io.tailrace.reconciler.Reconciler;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "snapshot",
        header = "Resync a table from every node's SSTables.",
        description =
                "Sinks keep their rows meanwhile, and live changes flow on. It shows each node's progress, and exits with 0 when all have finished, or with 1 if one cannot. See docs/guides/snapshots.md.")
public final class SnapshotCommand implements Callable<Integer> {
    @Option(
            names = "--config",
            paramLabel = "FILE",
            required = true,
            description = "An agent's settings, or a sandbox's tailrace.properties.")
    Path config = Path.of("");

    @Option(
            names = "--status",
            description = "Only show how the latest snapshot stands. Exits with 1 unless every sink has it.")
    boolean status;

    @Parameters(paramLabel = "KEYSPACE.TABLE", description = "The table, without quotes.")
    String table = "";

    @Override
    public Integer call() {
        PrintWriter out = new PrintWriter(System.out, true, Charset.defaultCharset());
        return ResyncCommand.run(config, table, status, out) && (!status || hasArrived(out)) ? 0 : 1;
    }

    private boolean hasArrived(PrintWriter out) {
        String[] name = table.split("\\.", 2);
        return DeliveryCheck.report(
                AgentFile.load(config, Reconciler.settingNames()).pipeline(), new TableName(name[0], name[1]), out);
    }
}
