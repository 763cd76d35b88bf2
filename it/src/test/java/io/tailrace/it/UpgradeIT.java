package io.tailrace.it;

import static io.tailrace.it.TopicRig.SOON;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.sandbox.layout.Part;
import io.tailrace.sandbox.process.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Follows docs/guides/upgrade.md from a release to this build, with two of each process, one at a time and under writes. */
@Tag("long")
@EnabledIfSystemProperty(named = UpgradeIT.FROM, matches = ".+", disabledReason = "It needs an unpacked release")
class UpgradeIT {
    static final String FROM = "upgrade.from";

    private static final String REPLICATED = "upgraded";
    private static final String SINGLE = "upgraded_single";
    private static final List<String> RECONCILERS = List.of("reconciler", "reconciler-2");
    private static final List<String> AGENTS = List.of("agent-1", "agent-2");
    private static final List<String> WORKERS = List.of("connect", "connect-2");

    private final Path released = Path.of(System.getProperty(FROM, "")).toAbsolutePath();

    @AfterAll
    static void stop() {
        Stack.stop();
    }

    @Test
    void nothingIsLostAndTheReleaseThenRefusesTheState(@TempDir Path scratch) throws Exception {
        startReleased();
        SteadyWrites writes = new SteadyWrites(REPLICATED, SINGLE);
        try (writes) {
            writes.awaitFlow("under the release");
            // The release sets these rows' timers, and this build must fire them.
            TopicRig.create(SINGLE + ".leases", 0);
            IntStream.range(0, 20)
                    .forEach(p -> Stack.execute(
                            "INSERT INTO " + SINGLE + ".leases (p, v) VALUES (" + p + ", 'held') USING TTL 60"));
            TopicRig.awaitInPostgres(SINGLE + ".leases", 20, "held");

            upgradeInTurn(RECONCILERS, writes, () -> SOON.until(UpgradeIT::doBothReconcilersWork));
            upgradeInTurn(AGENTS, writes, () -> {});
            upgradeInTurn(WORKERS, writes, UpgradeIT::splitEverySink);
        }

        Stack.awaitEqual(REPLICATED);
        Stack.awaitEqual(SINGLE);
        SOON.untilAsserted(() ->
                assertThat(Stack.query("SELECT p FROM " + SINGLE + ".leases")).isEmpty());
        SandboxSinks.assertNoTaskHasFailed();
        TopicRig.tailrace(scratch, "wait").assertStatus(0);
        TopicRig.tailrace(scratch, "doctor").assertStatus(0);
        assertNoResyncHasHelped(writes);
        assertNoWayBack();
    }

    private void startReleased() {
        Stack.startInstead(options -> {
            Stream.of(RECONCILERS, AGENTS, WORKERS)
                    .flatMap(List::stream)
                    .forEach(name -> options.distribution(name, released));
            return options.nodes(2);
        });
        Stream.of(Part.RECONCILER, Part.CONNECT).map(Stack.sandbox()::addSecond).toList().parallelStream()
                .forEach(Stack.sandbox()::restart);
        Stack.createKeyspace(REPLICATED, 2);
        Stack.createKeyspace(SINGLE, 1);
    }

    /** A column is added while the two run different releases, and both have work. */
    private static void upgradeInTurn(List<String> pair, SteadyWrites writes, Runnable shareWork) {
        upgrade(pair.get(0), writes);
        shareWork.run();
        String column = pair.get(0).replaceAll("\\W", "_");
        Stack.source().changeSchema("ALTER TABLE " + writes.ledger() + " ADD " + column + " int");
        IntStream.range(0, 10)
                .forEach(p -> Stack.execute("UPDATE " + writes.ledger() + " SET " + column + " = 1 WHERE p = " + p));
        writes.awaitFlow("with " + pair + " of two releases");
        Stack.sandbox().requireRunning();
        upgrade(pair.get(1), writes);
    }

    private static void upgrade(String process, SteadyWrites writes) {
        Stack.options().distribution(process, Installation.home());
        Stack.sandbox().restart(process);
        writes.awaitFlow("after the upgrade of " + process);
        System.out.println(
                LocalTime.now(ZoneOffset.UTC) + " " + process + " is upgraded, after " + writes.entries() + " entries");
    }

    private static boolean doBothReconcilersWork() throws Exception {
        try (Admin admin = Stack.admin()) {
            return admin.describeConsumerGroups(List.of("cdc-reconciler")).all().get().values().stream()
                            .flatMap(group -> group.members().stream())
                            .filter(member ->
                                    !member.assignment().topicPartitions().isEmpty())
                            .count()
                    == 2;
        }
    }

    /** Connect deals out new tasks in turn. This also moves partitions from the new plugins back to the old. */
    private static void splitEverySink() {
        SandboxSinks.stop(SandboxSinks.ALL);
        for (String sink : SandboxSinks.ALL) {
            SandboxSinks.resume(List.of(sink));
            SOON.untilAsserted(() -> assertThat(Set.copyOf(ExampleConnector.get("/connectors/" + sink + "/status")
                            .path("tasks")
                            .findValuesAsText("worker_id")))
                    .as("the workers of %s", sink)
                    .hasSize(2));
        }
    }

    /** A resync would make up for a lost change, and so hide it. */
    private static void assertNoResyncHasHelped(SteadyWrites writes) {
        Set<String> inserted = new HashSet<>();
        try (TopicReader reader = TopicReader.rows(writes.ledger())) {
            reader.drain(event -> {
                if (event.brief("source.cause").equals("c write")) {
                    assertThat(inserted.add(event.text("after.p")))
                            .as("one insert for each row")
                            .isTrue();
                }
            });
        }
        assertThat(inserted).as("the rows that came from the commit log").hasSize(writes.entries());
        PipelineSettings settings =
                PipelineSettings.load(Stack.sandbox().settingsFile(), PipelineSettings.definition());
        try (ControlLog control = ControlLog.read(settings)) {
            for (String table : writes.tables()) {
                assertThat(control.require(table, "cdc").generation())
                        .as("the generation of %s", table)
                        .isEqualTo(1);
            }
        }
    }

    private void assertNoWayBack() throws IOException {
        Stack.sandbox().remove("reconciler-2");
        Stack.options().distribution("reconciler", released);
        // Whether it says that it runs before it ends is a matter of timing.
        var unused = catchThrowable(() -> Stack.sandbox().restart("reconciler"));
        SOON.until(() -> Stack.sandbox().dead().contains("reconciler"));
        assertThat(Files.readString(Stack.sandbox().log("reconciler"))).contains("and this release reads");

        Stack.options().distribution("reconciler", Installation.home());
        Stack.sandbox().restart("reconciler");
        TopicRig.write(SINGLE + ".leases", 20, "after the attempt");
        Stack.awaitEqual(SINGLE);
    }
}
