package io.tailrace.cli.retire;

import io.tailrace.admin.topics.Retirement;
import io.tailrace.agent.AgentFile;
import io.tailrace.cli.common.StandardStreams;
import io.tailrace.reconciler.Reconciler;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "retire",
        header = "Remove what the pipeline keeps of a table that is no longer captured.",
        description = "Its topics, subjects, parked changes, control records and the reconciler's state go. Sinks keep"
                + " their copies. If it is interrupted, run it again. See docs/reference/topics.md.")
public final class RetireCommand implements Runnable {
    @Option(
            names = "--config",
            paramLabel = "FILE",
            required = true,
            description = "The shared settings, an agent's, a reconciler's, or a sandbox's tailrace.properties.")
    Path config = Path.of("");

    @Parameters(paramLabel = "KEYSPACE.TABLE", description = "The table, without quotes.")
    String table = "";

    @Override
    public void run() {
        Retirement.run(AgentFile.load(config, Reconciler.settingNames()).pipeline(), table, StandardStreams.open());
    }
}
