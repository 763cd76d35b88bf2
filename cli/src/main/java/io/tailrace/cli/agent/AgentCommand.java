package io.tailrace.cli.agent;

import io.tailrace.agent.CdcAgent;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "agent",
        header = "Publish one Cassandra node's commit log to Kafka.",
        description = "Run one on every node, as Cassandra's OS user. Runs until Ctrl-C or SIGTERM.",
        footerHeading = "%nMinimal settings file (see docs/reference/settings.md for all settings):%n",
        footer = {
            "  topic.prefix=cdc",
            "  kafka.bootstrap.servers=localhost:9092",
            "  schema.registry.url=http://localhost:8081",
            "  offset.backing.store.dir=/var/lib/tailrace/agent"
        })
public final class AgentCommand implements Runnable {
    @Option(names = "--config", paramLabel = "FILE", required = true, description = "Settings file (Java properties).")
    Path config = Path.of("");

    @Override
    public void run() {
        CdcAgent.run(config);
    }
}
