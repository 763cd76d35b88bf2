package io.tailrace.it;

import static io.tailrace.it.TopicRig.SOON;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.ControlLog;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Topics that are stray, lost or retired stop no other table. */
class TopicLifeIT {
    /** Kafka's clients wait a minute for a topic that has gone. */
    private static final Duration UNDISTURBED = Duration.ofSeconds(45);

    @TempDir
    Path scratch;

    @Test
    void strayTopicsStopNothingAndAreTakenOverByTheirTables() throws Exception {
        Stack.createKeyspace("strays");
        try (Admin admin = Stack.admin()) {
            admin.createTopics(List.of(
                            new NewTopic("cdc.strays.narrow", 1, (short) 1),
                            new NewTopic("cdc-rows.strays.narrow", 1, (short) 1),
                            new NewTopic("cdc.strays.wide", 7, (short) 1)))
                    .all()
                    .get();
        }
        TopicRig.create("strays.t", 12);
        TopicRig.awaitInPostgres("strays.t", 12, "first");
        assertThat(Scraped.health("reconciler")).startsWith("200");

        TopicRig.create("strays.narrow", 12);
        TopicRig.create("strays.wide", 12);
        Stack.awaitEqual("strays");
        assertThat(TopicRig.awaitFilled("cdc-rows.strays.narrow")).hasSize(12);
        assertThat(TopicRig.describe("cdc-rows.strays.narrow").partitions()).hasSize(Stack.PARTITIONS);
    }

    @Test
    @Tag("long")
    void deletedTopicsComeBackWholeAndTheStateStays() throws Exception {
        Stack.createKeyspace("losses");
        TopicRig.create("losses.t", 40);
        TopicRig.create("losses.other", 8);
        Stack.awaitEqual("losses");
        List<String> stores = TopicRig.storeIdentities();
        var first = TopicRig.describe("cdc-rows.losses.t").topicId();

        TopicRig.delete("cdc-rows.losses.t");
        TopicRig.write("losses.t", 8, "second");
        TopicRig.write("losses.other", 8, "second");
        SOON.atMost(UNDISTURBED).until(() -> hasRows("cdc-rows.losses.other", 16));
        assertThat(TopicRig.awaitFilled("cdc-rows.losses.t")).hasSize(40);
        assertThat(TopicRig.describe("cdc-rows.losses.t").topicId()).isNotEqualTo(first);

        Stack.execute("DELETE FROM losses.t WHERE p = 39");
        TopicRig.delete("cdc.losses.t");
        TopicRig.write("losses.t", 8, "third");
        TopicRig.write("losses.other", 8, "third");
        SOON.atMost(UNDISTURBED).until(() -> hasRows("cdc-rows.losses.other", 24));
        Stack.awaitEqual("losses");
        assertThat(TopicRig.storeIdentities()).isEqualTo(stores);
    }

    @Test
    @Tag("long")
    void changesThatWentWithTheirTopicAreResynced() throws Exception {
        Stack.createKeyspace("unread");
        TopicRig.create("unread.t", 8);
        Stack.awaitEqual("unread");
        Stack.sandbox().stop("reconciler");
        try {
            Stack.execute("DELETE FROM unread.t WHERE p = 7");
            try (TopicReader changes = TopicReader.changes("unread.t")) {
                changes.awaitCount(9 * Stack.NODES);
            }
            TopicRig.delete("cdc.unread.t", "cdc-rows.unread.t");
            TopicRig.write("unread.t", 7, "second");
        } finally {
            Stack.sandbox().restart("reconciler");
        }
        assertThat(TopicRig.awaitFilled("cdc-rows.unread.t")).hasSize(7).allMatch(row -> row.contains("second"));
        Stack.awaitEqual("unread");
    }

    @Test
    @Tag("long")
    void aChangeTopicThatCameAndWentWhileNoReconcilerRanIsResynced() throws Exception {
        Stack.createKeyspace("unseen");
        Stack.sandbox().stop("reconciler");
        try {
            TopicRig.create("unseen.t", 20);
            SOON.ignoreExceptions().until(() -> isSnapshotDone(new TableName("unseen", "t")));
            try (TopicReader changes = TopicReader.changes("unseen.t")) {
                SOON.until(() -> changes.all().stream()
                                .map(TopicReader.Event::key)
                                .distinct()
                                .count()
                        == 20);
            }
            TopicRig.delete("cdc.unseen.t");
            TopicRig.write("unseen.t", 2, "second");
        } finally {
            Stack.sandbox().restart("reconciler");
        }

        Stack.awaitEqual("unseen");
        assertThat(TopicRig.awaitFilled("cdc-rows.unseen.t")).hasSize(20);
    }

    @Test
    @Tag("long")
    void recordsThatWereDeletedFromARowTopicComeBack() throws Exception {
        String topic = "cdc-rows.trimmed.t";
        Stack.createKeyspace("trimmed");
        TopicRig.create("trimmed.t", 40);
        Stack.awaitEqual("trimmed");
        assertThat(TopicRig.awaitFilled(topic)).hasSize(40);
        var id = TopicRig.describe(topic).topicId();

        TopicRig.deleteRecords(topic);

        SOON.untilAsserted(() -> assertThat(TopicRig.awaitFilled(topic)).hasSize(40));
        assertThat(TopicRig.describe(topic).topicId()).isEqualTo(id);
        Stack.awaitEqual("trimmed");
    }

    @Test
    @Tag("long")
    void aRetiredTableLeavesNothingBehindAndCanReturn() throws Exception {
        Stack.createKeyspace("retired");
        TopicRig.create("retired.t", 20);
        TopicRig.create("retired.other", 8);
        Stack.awaitEqual("retired");
        List<String> stores = TopicRig.storeIdentities();
        assertThat(TopicRig.tailrace(scratch, "retire", "retired.t").onlyError())
                .contains("still captured");

        Stack.source().changeSchema("ALTER TABLE retired.t WITH cdc = false");
        SOON.untilAsserted(
                () -> TopicRig.tailrace(scratch, "retire", "retired.t").assertStatus(0));
        TopicRig.write("retired.other", 8, "second");
        SOON.atMost(UNDISTURBED).until(() -> hasRows("cdc-rows.retired.other", 16));
        assertThat(TopicRig.topics()).doesNotContain("cdc.retired.t", "cdc-rows.retired.t");
        assertThat(Stack.registry().versions("cdc-rows.retired.t-value")).isEmpty();
        assertThat(TopicRig.tailrace(scratch, "retire", "retired.t").onlyError())
                .contains("has no table");
        assertThat(Stack.query("SELECT v FROM retired.t")).hasSize(20);
        assertThat(TopicRig.storeIdentities()).isEqualTo(stores);
        assertThat(Files.readString(Stack.sandbox().log("reconciler"))).contains("has forgotten retired.t");

        Stack.execute("DELETE FROM retired.t WHERE p = 3");
        Stack.source().changeSchema("ALTER TABLE retired.t WITH cdc = true");
        assertThat(TopicRig.awaitFilled("cdc-rows.retired.t")).hasSize(19);
        assertThat(Stack.registry().versions("cdc-rows.retired.t-value")).isNotEmpty();
        Stack.awaitEqual("retired");
    }

    private static boolean isSnapshotDone(TableName table) {
        var settings = PipelineSettings.load(Stack.sandbox().settingsFile(), PipelineSettings.definition());
        try (ControlLog control = ControlLog.read(settings)) {
            var reports = control.reports(table).values();
            return reports.size() == Stack.NODES
                    && reports.stream().allMatch(report -> report.snapshot().isDone());
        }
    }

    private static boolean hasRows(String topic, int events) {
        try (RowHistory history = new RowHistory(topic)) {
            history.rows();
            return history.events() == events;
        }
    }
}
