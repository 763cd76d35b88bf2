package io.tailrace.cli.parked;

import io.tailrace.agent.ParkedEntries;
import io.tailrace.agent.parked.ParkedReplay;
import io.tailrace.cli.common.ConfigOption;
import io.tailrace.cli.common.StandardOutput;
import io.tailrace.pipeline.parked.Parked;
import java.io.PrintWriter;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "parked",
        header = "List, replay or discard changes that could not be published or merged.",
        description = "Such changes are kept in the parked topic, each with its reason. See docs/guides/parked.md.")
public final class ParkedCommand {
    private final PrintWriter out = StandardOutput.open();

    static final class Scope {
        @Mixin
        ConfigOption config = new ConfigOption();

        @Option(names = "--table", paramLabel = "KEYSPACE.TABLE", description = "Only this table's entries.")
        @Nullable
        String table;
    }

    @Command(
            header = "List parked changes and their reasons.",
            description = "One line for each entry, oldest first: time, stage, table, size, origin and reason.")
    void list(@Mixin Scope scope) {
        long count = ParkedEntries.list(scope.config.pipeline(), scope.table, entry -> {
            Parked parked = entry.parked();
            out.println(parked.time() + "\t" + parked.stage() + "\t" + ParkedReplay.tableOf(parked) + "\t"
                    + entry.bytes() + " bytes\t" + parked.origin() + "\t" + parked.reason());
        });
        out.println(count == 0 ? "Nothing is parked." : count + " parked.");
    }

    @Command(
            header = "Retry parked changes.",
            description =
                    "Fix the cause first. To replay what an agent parked, run this on a node with that agent's settings."
                            + " Exits with 1 if anything stays parked.")
    int replay(@Mixin Scope scope) {
        ParkedReplay replay = ParkedEntries.replay(scope.config.path, scope.table);
        replay.refusals().forEach((refusal, count) -> out.println(count + " of " + refusal));
        out.println("Replayed " + replay.replayed() + "; " + replay.left() + " still parked.");
        return replay.left() == 0 ? 0 : 1;
    }

    @Command(header = "Delete parked changes permanently.", description = "They will never reach a sink.")
    void discard(@Mixin Scope scope) {
        out.println("Discarded " + ParkedEntries.discard(scope.config.pipeline(), scope.table) + ".");
    }
}
