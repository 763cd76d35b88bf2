package io.tailrace.cli.parked;

import io.tailrace.agent.ParkedCommands;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "parked",
        header = "Handle what could not be published or merged.",
        description = "Such a change is kept in the parked topic with its reason. See docs/guides/parked.md.")
public final class ParkedCommand {
    private final PrintWriter out = new PrintWriter(System.out, true, Charset.defaultCharset());

    static final class Scope {
        @Option(
                names = "--config",
                paramLabel = "FILE",
                required = true,
                description = "An agent's settings, or a sandbox's tailrace.properties.")
        Path config = Path.of("");

        @Option(names = "--table", paramLabel = "KEYSPACE.TABLE", description = "Only this table's entries.")
        @Nullable
        String table;
    }

    @Command(
            header = "Show what is parked, and why.",
            description = "One line for each entry, oldest first: time, stage, table, size, origin and reason.")
    void list(@Mixin Scope scope) {
        ParkedCommands.list(scope.config, scope.table, out);
    }

    @Command(
            header = "Send parked changes on their way again.",
            description = "Remove the cause first. What an agent parked needs a node, and that agent's settings."
                    + " Exits with 1 if anything stays parked.")
    int replay(@Mixin Scope scope) {
        return ParkedCommands.replay(scope.config, scope.table, out) == 0 ? 0 : 1;
    }

    @Command(header = "Remove parked changes for good.", description = "They will never reach a sink.")
    void discard(@Mixin Scope scope) {
        ParkedCommands.discard(scope.config, scope.table, out);
    }
}
