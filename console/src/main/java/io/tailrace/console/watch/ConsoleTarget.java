package io.tailrace.console.watch;

import io.tailrace.agent.AgentFile;
import io.tailrace.pipeline.config.PipelineSettings;
import java.nio.file.Path;
import java.util.List;

/**
 * The pipeline that a console is about.
 *
 * @param sinkFiles where to read the sinks from for a comparison; none for Connect
 */
public record ConsoleTarget(Path configFile, AgentFile file, List<Path> sinkFiles) {
    public PipelineSettings settings() {
        return file.pipeline();
    }
}
