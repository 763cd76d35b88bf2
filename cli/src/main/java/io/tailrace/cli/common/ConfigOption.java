package io.tailrace.cli.common;

import io.tailrace.agent.AgentFile;
import io.tailrace.reconciler.Reconciler;
import java.nio.file.Path;
import picocli.CommandLine.Option;

/** What the commands that only look have in common. */
public final class ConfigOption {
    @Option(
            names = "--config",
            paramLabel = "FILE",
            required = true,
            description = "The shared settings, an agent's, a reconciler's, or a sandbox's tailrace.properties.")
    Path config = Path.of("");

    @Option(names = "--json", description = "Print JSON.")
    public boolean json;

    public AgentFile load() {
        return AgentFile.load(config, Reconciler.settingNames());
    }
}
