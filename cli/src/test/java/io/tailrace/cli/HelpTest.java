package io.tailrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.Help.Ansi;

class HelpTest {
    /** Picocli also wraps after a full stop, which cuts a path or a setting's name in two. */
    @Test
    void noCommandsHelpBreaksAWord() {
        assertThat(withSubcommands(new CommandLine(Tailrace.class)).flatMap(HelpTest::brokenWords))
                .isEmpty();
    }

    private static Stream<CommandLine> withSubcommands(CommandLine command) {
        return Stream.concat(
                Stream.of(command), command.getSubcommands().values().stream().flatMap(HelpTest::withSubcommands));
    }

    private static Stream<String> brokenWords(CommandLine command) {
        List<String> shown = words(command);
        command.getCommandSpec().usageMessage().width(10_000);
        return words(command).stream()
                .filter(word -> !shown.contains(word))
                .map(word -> command.getCommandName() + ": " + word);
    }

    private static List<String> words(CommandLine command) {
        return List.of(command.getUsageMessage(Ansi.OFF).split("\\s+", -1));
    }
}
