package io.tailrace.cli;

import io.tailrace.cli.agent.AgentCommand;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** {@code tailrace agent} alone, so that a database node loads none of the other commands' libraries. */
@Command(
        name = "tailrace",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        versionProvider = Tailrace.Version.class,
        subcommands = AgentCommand.class)
public final class AgentMain {
    private AgentMain() {}

    public static void main(String[] arguments) {
        System.exit(Tailrace.execute(new AgentMain(), arguments));
    }
}
