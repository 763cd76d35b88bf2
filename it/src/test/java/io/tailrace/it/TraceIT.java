package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code trace} must not mistake. */
@Tag("long")
class TraceIT {
    @TempDir
    Path scratch;

    @BeforeAll
    static void start() {
        Stack.startLean(options -> options);
        Stack.createKeyspace("traced", 1);
        Stack.source()
                .changeSchema(
                        "CREATE TABLE traced.t (p int, c decimal, card text, PRIMARY KEY (p, c)) WITH cdc = true");
        Stack.execute("INSERT INTO traced.t (p, c, card) VALUES (1, 1.50, 'hush')");
        Stack.awaitEqual("traced");
    }

    @AfterAll
    static void stop() {
        Stack.stop();
    }

    @Test
    void aKeyInAnotherSpellingFindsItsRowEverywhere() throws Exception {
        assertThat(TopicRig.tailrace(scratch, "trace", "traced.t", 1, "1.5")
                        .assertStatus(0)
                        .out())
                .contains("Every copy", "POSTGRES");
    }

    @Test
    void sinksThatCannotBeFoundAreNotEqual() throws Exception {
        Path settings = Files.writeString(
                scratch.resolve("t.properties"),
                Files.readString(Stack.sandbox().settingsFile()).replaceAll("connect.url.*", ""));

        Run.Result trace = Run.tailrace(scratch, "trace", "--config", settings, "traced.t", 1, "1.50");
        assertThat(trace.status()).isNotZero();
        assertThat(trace.out()).contains("nothing is known of: Sinks");
    }

    @Test
    void aColumnThatIsMaskedWhileTheAgentIsDownStaysHidden() throws Exception {
        Stack.sandbox().stop("agent-1");
        try {
            Stack.source().changeSchema("ALTER TABLE traced.t ALTER card MASKED WITH DEFAULT");
            assertThat(TopicRig.tailrace(scratch, "trace", "traced.t", 1, "1.50")
                            .onlyError())
                    .contains("a mask that no agent has seen");
        } finally {
            Stack.sandbox().restart("agent-1");
        }
        TopicRig.SOON.untilAsserted(() -> assertThat(TopicRig.tailrace(scratch, "trace", "traced.t", 1, "1.50")
                        .assertStatus(0)
                        .out())
                .contains("(hidden)")
                .doesNotContain("hush"));
    }
}
