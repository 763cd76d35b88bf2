package io.tailrace.oracle.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.oracle.script.Step.Statement;
import io.tailrace.support.errors.SetupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScriptTest {
    @TempDir
    Path dir;

    @Test
    void splitsOnlyAtSemicolonsOutsideStringsNamesAndComments() {
        assertThat(statements("""
                A 'it''s; -- text' "a;""b" $$c;' /* d$$; /* e; ' */ B -- f; '
                C // g; "
                ;; D
                """)).containsExactly("A 'it''s; -- text' \"a;\"\"b\" $$c;' /* d$$", "B -- f; '\nC", "D");
    }

    @Test
    void keepsABatchWhole() {
        assertThat(statements("begin unlogged batch A 'APPLY BATCH'; B; apply /* now */\nbatch; C;"))
                .containsExactly("begin unlogged batch A 'APPLY BATCH'; B; apply /* now */\nbatch", "C");
    }

    @Test
    void knowsLinesRemarksAndDirectives() {
        Script script = Script.parse("f", """
                -- check the totals
                A; -- about A
                --CHECK
                B -- check
                  C;
                D
                -- sleep 3
                """);

        assertThat(script.steps())
                .containsExactly(
                        new Statement(2, "A", List.of("check the totals")),
                        new Step.Check(3),
                        new Statement(4, "B -- check\n  C", List.of()),
                        new Statement(6, "D", List.of()),
                        new Step.Sleep(7, Duration.ofSeconds(3)));
    }

    @Test
    void readsFilesAsEditorsSaveThem() throws IOException {

        for (String newline : List.of("\n", "\r\n", "\r")) {
            String text = "\uFEFF-- one\nA\u00A0'é\u00A0';\n\nB\n\u001A".replace("\n", newline);
            Path file = Files.writeString(dir.resolve("f.cql"), text);

            assertThat(Script.read(file).steps())
                    .containsExactly(new Statement(2, "A 'é\u00A0'", List.of("one")), new Statement(4, "B", List.of()));
        }
    }

    @Test
    void takesAVeryLongString() {
        String statement = "A '" + "x''".repeat(300_000) + "'";

        assertThat(statements(statement + ";")).containsExactly(statement);
    }

    @Test
    void namesTheLineOfWhatIsNeverClosed() {
        assertThatThrownBy(() -> statements("A;\nB 'x;\nC 'y';")).hasMessageStartingWith("f, line 2: a string");
        assertThatThrownBy(() -> statements("A;\n\nB $$x;")).hasMessageStartingWith("f, line 3: a string");
        assertThatThrownBy(() -> statements("A;\n/* B;")).hasMessageStartingWith("f, line 2: a comment");
        assertThatThrownBy(() -> statements("A;\nBEGIN BATCH\nB;"))
                .hasMessage("f, line 2: this batch has no APPLY BATCH.");
    }

    @Test
    void refusesWhatIsNoScript() throws IOException {
        Path latin = Files.writeString(dir.resolve("latin.cql"), "A;\nB 'é';", ISO_8859_1);

        assertThatThrownBy(() -> Script.read(latin))
                .isInstanceOf(SetupException.class)
                .hasMessageContaining("is not UTF-8");
        assertThatThrownBy(() -> Script.read(dir.resolve("absent"))).hasMessageContaining("does not exist");
        assertThatThrownBy(() -> Script.read(dir)).hasMessageContaining("is a folder");
        assertThatThrownBy(() -> statements("-- check\n;")).hasMessage("f holds no CQL statement.");
    }

    private static List<String> statements(String text) {
        return Script.parse("f", text).steps().stream()
                .map(step -> ((Statement) step).cql())
                .toList();
    }
}
