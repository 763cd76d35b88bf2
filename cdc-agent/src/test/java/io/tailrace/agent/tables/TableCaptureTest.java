package io.tailrace.agent.tables;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tailrace.agent.commitlog.Gap;
import io.tailrace.core.tables.TableName;
import io.tailrace.cql.Truncation;
import io.tailrace.pipeline.control.ControlLog.Report;
import io.tailrace.pipeline.control.SnapshotStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The rule for generations, on a model of nodes whose agents lag, crash, and lose their state. */
class TableCaptureTest {
    private static final UUID ID = new UUID(0, 1);
    private static final TableCapture.ClusterView NOBODY = new TableCapture.ClusterView(List.of(), null, 0);
    private static final TableCapture.AlteredAt ALTERED = new TableCapture.AlteredAt(5, 5);
    private static final TableCapture SETTLED = new TableCapture(
            ID, 1, Truncation.NEVER, ALTERED, Concealment.NONE, new TableCapture.Done(List.of()), false);

    /** A node with one table, whose rows are numbers. The position of a log entry is its index. */
    private static final class ModelNode {
        record Entry(UUID table, int row) {}

        final List<Entry> log = new ArrayList<>();
        final Set<Integer> rows = new HashSet<>();
        UUID table = ID;
        Truncation truncation = Truncation.NEVER;
        TableCapture stored;
        int offset;
    }

    private static final class Model {
        final List<ModelNode> nodes = List.of(new ModelNode(), new ModelNode(), new ModelNode());
        final Map<ModelNode, Report> control = new HashMap<>();
        final Map<List<Object>, Set<Integer>> published = new HashMap<>();
        int written;

        void write(ModelNode node) {
            node.log.add(new ModelNode.Entry(node.table, written));
            node.rows.add(written++);
        }

        void truncate(ModelNode node) {
            node.rows.clear();
            node.truncation = new Truncation(0, node.log.size(), ++written);
        }

        void remake(ModelNode node, UUID table) {
            node.rows.clear();
            node.truncation = Truncation.NEVER;
            node.table = table;
        }

        /** One round of an agent. It crashes after this many of its four steps. */
        void run(ModelNode node, int steps) {
            TableCapture.Observation observation =
                    new TableCapture.Observation(node.table, node.truncation, ALTERED, false, true, Gap.NONE, 0);
            node.stored = TableCapture.next(
                    node.stored, observation, new TableCapture.ClusterView(control.values(), control.get(node), 0));
            if (steps > 1) {
                control.put(node, new Report(node.table, node.stored.generation(), SnapshotStatus.waiting(""), null));
            }
            if (steps > 2) {
                for (int i = node.offset; i < node.log.size(); i++) {
                    publish(
                            node,
                            node.stored.generationOf(node.log.get(i).table(), 0, i),
                            Set.of(node.log.get(i).row()));
                }
            }
            if (steps > 3) {
                node.offset = node.log.size();
                if (!(node.stored.stage() instanceof TableCapture.Done)) {
                    publish(node, node.stored.generation(), node.rows);
                    node.stored = node.stored.at(new TableCapture.Done(List.of()));
                }
            }
        }

        void publish(ModelNode node, long generation, Set<Integer> rows) {
            published
                    .computeIfAbsent(List.of(node.table, generation), unused -> new HashSet<>())
                    .addAll(rows);
        }
    }

    @Property(seed = "1", tries = 3000)
    void allAgentsEndInOneGenerationThatHoldsExactlyTheRows(@ForAll long seed) {
        Random random = new Random(seed);
        Model model = new Model();
        UUID newest = ID;
        for (int i = 0; i < 60; i++) {
            ModelNode node = model.nodes.get(random.nextInt(3));
            switch (random.nextInt(14)) {
                case 0, 1 -> model.truncate(node);
                case 2 -> {
                    newest = node.table.equals(newest) ? new UUID(1, i) : newest;
                    model.remake(node, newest);
                }
                case 3 -> node.stored = random.nextInt(4) == 0 ? null : node.stored;
                case 4, 5, 6, 7 -> model.write(node);
                default -> model.run(node, 1 + random.nextInt(6));
            }
        }
        for (ModelNode node : model.nodes) {
            if (!node.table.equals(newest)) {
                model.remake(node, newest);
            }
        }
        IntStream.range(0, 3).forEach(round -> model.nodes.forEach(node -> model.run(node, 4)));

        long generation = model.nodes.get(0).stored.generation();
        assertThat(model.control.values()).extracting(Report::generation).containsOnly(generation);
        assertThat(model.published.keySet())
                .allSatisfy(key -> assertThat((Long) key.get(1))
                        .isLessThanOrEqualTo(
                                key.get(0).equals(model.nodes.get(0).table) ? generation : generation - 1));
        assertThat(model.published.get(List.of(newest, generation)))
                .isEqualTo(
                        model.nodes.stream().flatMap(node -> node.rows.stream()).collect(Collectors.toSet()));
    }

    private static TableCapture.Observation observation(
            boolean createdWithCdc, boolean wantsFirstSnapshot, Gap gap, long optionsAt) {
        return new TableCapture.Observation(
                ID,
                Truncation.NEVER,
                new TableCapture.AlteredAt(optionsAt, optionsAt),
                createdWithCdc,
                wantsFirstSnapshot,
                gap,
                77);
    }

    @Test
    void onlyATableWithAPastGetsAFirstSnapshot() {
        assertThat(TableCapture.next(null, observation(false, true, Gap.NONE, 5), NOBODY)
                        .stage())
                .isEqualTo(new TableCapture.Backlog(77));
        assertThat(TableCapture.next(null, observation(true, true, Gap.LOST, 5), NOBODY)
                        .stage())
                .isEqualTo(new TableCapture.Backlog(77));
        assertThat(TableCapture.next(null, observation(true, true, Gap.NONE, 5), NOBODY))
                .isEqualTo(SETTLED);
        assertThat(TableCapture.next(null, observation(false, false, Gap.NONE, 5), NOBODY))
                .isEqualTo(SETTLED);
    }

    @Test
    void unseenSegmentsMatterOnlyIfCaptureMayHaveBeenOff() {
        assertThat(TableCapture.next(SETTLED, observation(false, true, Gap.UNSEEN, 5), NOBODY)
                        .generation())
                .isEqualTo(1);
        assertThat(TableCapture.next(SETTLED, observation(false, true, Gap.NONE, 6), NOBODY)
                        .generation())
                .isEqualTo(1);
        assertThat(TableCapture.next(SETTLED, observation(false, true, Gap.UNSEEN, 6), NOBODY)
                        .generation())
                .isEqualTo(2);
        assertThat(TableCapture.next(SETTLED, observation(false, false, Gap.LOST, 5), NOBODY)
                        .stage())
                .isEqualTo(TableCapture.Snapshot.DUE);
    }

    @Test
    void unseenSegmentsMatterIfDurableWritesMayHaveBeenOff() {
        var later = new TableCapture.AlteredAt(5, 6);
        var unseen = new TableCapture.Observation(ID, Truncation.NEVER, later, true, true, Gap.UNSEEN, 77);
        var seen = new TableCapture.Observation(ID, Truncation.NEVER, later, true, true, Gap.NONE, 77);
        var upgraded = new TableCapture(
                ID, 1, Truncation.NEVER, new TableCapture.AlteredAt(5, 0), Concealment.NONE, SETTLED.stage(), false);

        assertThat(TableCapture.next(SETTLED, unseen, NOBODY).generation()).isEqualTo(2);
        assertThat(TableCapture.next(TableCapture.next(SETTLED, seen, NOBODY), unseen, NOBODY)
                        .generation())
                .isOne();
        assertThat(TableCapture.next(upgraded, unseen, NOBODY).generation()).isOne();
        assertThat(TableCapture.next(null, unseen, NOBODY).stage()).isEqualTo(new TableCapture.Backlog(77));
    }

    @Test
    void skippedChangesCostOneResyncAfterTheSnapshotThatIsUnderWay() {
        TableCapture.Observation calm = observation(false, true, Gap.NONE, 5);
        TableCapture first = TableCapture.next(SETTLED.needingResync(), calm, NOBODY);
        assertThat(first)
                .extracting(TableCapture::generation, TableCapture::stage, TableCapture::needsResync)
                .containsExactly(2L, TableCapture.Snapshot.DUE, false);

        TableCapture running = TableCapture.next(first.needingResync().needingResync(), calm, NOBODY);
        assertThat(running.generation()).isEqualTo(2);
        assertThat(running.at(SETTLED.stage()).awaitsSnapshot()).isTrue();

        TableCapture second =
                TableCapture.next(running.at(SETTLED.stage()), calm, NOBODY).at(SETTLED.stage());
        assertThat(TableCapture.next(second, calm, NOBODY).generation()).isEqualTo(3);
        assertThat(second.awaitsSnapshot()).isFalse();
    }

    @Test
    void aTableThatIsDroppedOrStoppedWaitsForNoResyncAndNeedsNoParkedChange() {
        assertThat(List.of(SETTLED.dropped(), SETTLED.at(new TableCapture.Off())))
                .allSatisfy(capture -> {
                    assertThat(capture.needingResync().awaitsSnapshot()).isFalse();
                    assertThat(capture.supersedes(1)).isTrue();
                });
        assertThat(SETTLED.supersedes(1)).isFalse();
    }

    @Test
    void aStoppedTableReturnsWithANewGenerationAndASnapshot() {
        TableCapture stopped = SETTLED.at(new TableCapture.Impossible("why"));
        assertThat(stopped.generationOf(ID, 1, 1)).isZero();

        TableCapture back = TableCapture.next(stopped, observation(false, false, Gap.NONE, 5), NOBODY);
        assertThat(back.generation()).isEqualTo(2);
        assertThat(back.afterCatchingUpTo(77).stage()).isEqualTo(TableCapture.Snapshot.DUE);
    }

    @Test
    void aResyncFollowsAColumnsReturnAndNewDigests(@TempDir Path dir) throws IOException {
        Concealment scalar = new Concealment(Set.of("v"), Set.of(), "");
        Concealment collection = new Concealment(Set.of("v", "m"), Set.of("m"), "first");
        Concealment rekeyed = new Concealment(Set.of("v", "m"), Set.of("m"), "second");
        TableCapture hiding = SETTLED.concealing(collection, null);
        TableCapture waiting = hiding.at(new TableCapture.Backlog(1));
        TableCapture running = SETTLED.at(TableCapture.Snapshot.DUE);

        assertThat(List.of(
                        SETTLED.concealing(scalar, SETTLED),
                        hiding.concealing(collection, hiding),
                        waiting.concealing(rekeyed, waiting)))
                .extracting(TableCapture::generation)
                .containsOnly(1L);
        assertThat(List.of(
                        SETTLED.concealing(collection, SETTLED),
                        running.concealing(scalar, running),
                        hiding.concealing(rekeyed, hiding),
                        hiding.concealing(scalar, hiding)))
                .extracting(TableCapture::generation, TableCapture::stage)
                .containsOnly(tuple(2L, TableCapture.Snapshot.DUE));

        new CaptureFile(dir).write(Map.of(new TableName("k", "t"), hiding));
        assertThat(new CaptureFile(dir).read()).containsValue(hiding);
    }

    @Test
    void aFileOfVersionOneReadsBack(@TempDir Path dir) throws IOException {
        String stored = "{\"version\":1,\"tables\":[{\"keyspace\":\"k\",\"table\":\"t\",\"id\":\"" + ID
                + "\",\"generation\":2,\"options_at\":5,\"truncated_at\":[7,8,9],\"stage\":\"snapshot\",\"cursor\":\"c\",\"published\":3}]}";
        Files.writeString(dir.resolve("generations.json"), stored);
        TableCapture capture = new TableCapture(
                ID,
                2,
                new Truncation(7, 8, 9),
                new TableCapture.AlteredAt(5, 0),
                Concealment.NONE,
                new TableCapture.Snapshot("c", 3),
                false);
        CaptureFile captures = new CaptureFile(dir);
        assertThat(captures.read()).containsExactly(Map.entry(new TableName("k", "t"), capture));
        captures.write(Map.of(new TableName("k", "t"), SETTLED.needingResync()));
        assertThat(captures.read()).containsValue(SETTLED.needingResync());

        for (TableCapture.Stage stage : List.of(
                new TableCapture.Off(),
                new TableCapture.Impossible("why"),
                new TableCapture.Backlog(4),
                TableCapture.Snapshot.DUE,
                new TableCapture.Done(List.of(1L, 2L)))) {
            captures.write(Map.of(new TableName("k", "t"), capture.at(stage)));
            assertThat(captures.read()).containsValue(capture.at(stage));
        }
    }
}
