package io.tailrace.it;

import static io.tailrace.it.TopicRig.SOON;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.policy.FillingMark;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.sandbox.SandboxOptions;
import io.tailrace.sandbox.layout.Part;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The default settings, on a broker with a {@link ManagedPolicy}. */
@Tag("long")
class ManagedBrokerIT {
    @BeforeAll
    static void start() {
        Stack.startLean(ManagedBrokerIT::managed);
        Stack.createKeyspace("managed", 1);
    }

    static SandboxOptions managed(SandboxOptions options) {
        return options.brokerClasses(Path.of("target/test-classes"))
                .setting(Part.KAFKA, "create.topic.policy.class.name", ManagedPolicy.class.getName())
                .setting(Part.KAFKA, "alter.config.policy.class.name", ManagedPolicy.class.getName());
    }

    @AfterAll
    static void stop() {
        Stack.stop();
    }

    @Test
    void aRowTopicIsMarkedWhileItIsRefilled() throws Exception {
        TopicRig.create("managed.refilled", 20);
        TopicRig.awaitInPostgres("managed.refilled", 20, "first");
        String topic = "cdc-rows.managed.refilled";
        assertThat(TopicRig.awaitFilled(topic)).hasSize(20);

        Stack.sandbox().stop("reconciler");
        TopicRig.delete(topic);
        try (Topics topics =
                Topics.open(PipelineSettings.load(Stack.sandbox().settingsFile(), PipelineSettings.definition()))) {
            topics.ensureRowTopic(new TableName("managed", "refilled"), Duration.ofDays(10));
        }
        assertThat(TopicRig.setting(topic, "retention.ms")).isEqualTo(Long.toString(FillingMark.VALUE));
        Stack.sandbox().restart("reconciler");

        assertThat(TopicRig.awaitFilled(topic)).hasSize(20);
        TopicRig.write("managed.refilled", 20, "second");
        TopicRig.awaitInPostgres("managed.refilled", 20, "second");
    }

    @Test
    void whatTheBrokerCannotTakeIsWithheldAndAllElseFlows() throws Exception {
        Stack.source()
                .changeSchema("CREATE TABLE managed.large (p int PRIMARY KEY, a blob, b blob, c blob) WITH cdc = true");
        write(1, "a", 8_000_000);
        // Within max.event.bytes, and over the broker's limit with its framing.
        write(2, "a", ManagedPolicy.MOST_BYTES - 20_000);
        // Each change fits, and the row's state would not fit the changelog.
        List.of("a", "b", "c").forEach(column -> write(3, column, 3_000_000));
        write(4, "a", 1);
        IntStream.range(10, 30).forEach(p -> write(p, "a", 1));

        SOON.ignoreExceptions()
                .untilAsserted(() -> assertThat(Stack.query("SELECT p FROM managed.large WHERE p < 10"))
                        .containsExactlyInAnyOrder("1", "4"));
        Stack.execute("DELETE a, b FROM managed.large WHERE p = 3");
        write(3, "c", 1);
        write(2, "a", 1);
        SOON.untilAsserted(
                () -> assertThat(Stack.query("SELECT p FROM managed.large")).hasSize(24));
        assertThat(TopicRig.setting("cdc-reconciler-state-changelog", "max.message.bytes"))
                .isEqualTo(Integer.toString(ManagedPolicy.MOST_BYTES));
        assertThat(Files.readString(Stack.sandbox().log("reconciler")))
                .contains("max.event.bytes counts as")
                .doesNotContain("RecordTooLarge");
    }

    private static void write(int p, String column, int bytes) {
        byte[] noise = new byte[bytes];
        new Random(p + column.hashCode()).nextBytes(noise);
        Stack.source()
                .session()
                .execute("UPDATE managed.large SET " + column + " = ? WHERE p = ?", ByteBuffer.wrap(noise), p);
    }
}
