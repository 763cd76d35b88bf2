package io.tailrace.cli.common;

import io.tailrace.agent.AgentFile;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.reconciler.Reconciler;
import java.nio.file.Path;
import picocli.CommandLine.Option;

/** The settings file of a command that works on a running pipeline. */
public final class ConfigOption {
    @Option(
            names = "--config",
            paramLabel = "FILE",
            required = true,
            description =
                    "Settings file: a shared one, an agent's, a reconciler's, or a sandbox's tailrace.properties.")
    public Path path = Path.of("");

    public AgentFile load() {
        return load(path);
    }

    public static AgentFile load(Path file) {
        return AgentFile.load(file, Reconciler.settingNames());
    }

    public PipelineSettings pipeline() {
        return load().pipeline();
    }
}
