package io.tailrace.agent;

import static io.tailrace.agent.Pipeline.SOON;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.merge.Change.RowChange;
import io.tailrace.core.tables.DroppedColumn;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.NativeType;
import io.tailrace.events.ChangeEvent;
import io.tailrace.pipeline.control.ControlRecord.Status;
import io.tailrace.pipeline.topics.ChangePartitioner;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

class SchemaChangeIT extends RealStack {
    private static Column column(TableDefinition table, String name) {
        return table.columns().stream()
                .filter(column -> column.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void publishesEachKindOfChangeToItsPartitionKeysPartition() {
        pipeline.start();
        cql(
                "CREATE TABLE $.t (k int, c int, s int STATIC, v int, PRIMARY KEY (k, c)) WITH cdc = true",
                "CREATE TABLE $.quiet (k int PRIMARY KEY)");
        for (int k = 0; k < 10; k++) {
            cql(
                    "INSERT INTO $.t (k, c, s, v) VALUES (" + k + ", 1, 2, 3)",
                    "UPDATE $.t SET s = 4 WHERE k = " + k,
                    "DELETE FROM $.t WHERE c > 0 AND k = " + k,
                    "DELETE FROM $.t WHERE k = " + k,
                    "INSERT INTO $.quiet (k) VALUES (" + k + ")");
        }
        pipeline.catchUp();

        List<ChangeEvent> events = pipeline.changes("t");
        assertThat(events).hasSize(40);
        assertThat(events.subList(0, 4))
                .extracting(event -> event.change().getClass().getSimpleName())
                .containsExactly("RowChange", "RowChange", "RangeDeletion", "PartitionDeletion");
        assertThat(((RowChange) events.get(0).change()).statics().columns()).containsOnlyKeys("s");
        assertThat(((RowChange) events.get(1).change()).clustering()).isNull();
        assertThat(pipeline.records(pipeline.topic("t")))
                .extracting(record -> record.partition())
                .containsExactlyInAnyOrderElementsOf(events.stream()
                        .map(event -> ChangePartitioner.partition(
                                event.change().key().raw().array(), 4))
                        .toList());
        assertThat(pipeline.records(pipeline.topic("quiet"))).isEmpty();
    }

    @Test
    void aWriteRightAfterAChangeIsPublishedUnderADefinitionThatNew() {
        cql("CREATE TYPE $.u (a int)", "CREATE TABLE $.t (k int PRIMARY KEY, v int, f frozen<u>, m u)");
        pipeline.start();
        cql("ALTER TABLE $.t WITH cdc = true", "INSERT INTO $.t (k, v) VALUES (0, 0)");
        for (int k = 1; k <= 3; k++) {
            cql(
                    "ALTER TABLE $.t DROP v",
                    "ALTER TABLE $.t ADD v int",
                    "ALTER TYPE $.u ADD f" + k + " text",
                    "INSERT INTO $.t (k, v, f, m) VALUES (%d, 1, {f%d: 'x'}, {f%d: 'y'})".formatted(k, k, k));
        }
        pipeline.catchUp();

        assertThat(pipeline.keys("t")).containsExactlyInAnyOrder(0, 1, 2, 3);
        assertThat(pipeline.changes("t"))
                .allSatisfy(event -> assertThat(
                                column(event.table(), "f").type().parts())
                        .hasSizeGreaterThan(event.change().key().raw().buffer().getInt()));
        assertThat(pipeline.parked()).isEmpty();
    }

    @Test
    void announcesChangesThatNoWriteFollows() {
        cql(
                "CREATE TYPE $.u (a int)",
                "CREATE TABLE $.t (k int PRIMARY KEY, v set<int>, f list<frozen<u>>) WITH cdc = true");
        pipeline.start();
        pipeline.catchUp();
        TableDefinition first = pipeline.control(Status.class).get(0).table();
        cql("ALTER TABLE $.t DROP v", "ALTER TYPE $.u RENAME a TO b", "ALTER TABLE $.t RENAME k TO id");

        SOON.untilAsserted(() -> assertThat(pipeline.control(Status.class))
                .last()
                .extracting(Status::table)
                .satisfies(table -> {
                    assertThat(table.columns()).extracting(Column::name).containsExactly("id", "f");
                    assertThat(table.dropped()).extracting(DroppedColumn::name).containsExactly("v");
                    assertThat(column(table, "f").definedAt())
                            .isGreaterThan(column(first, "f").definedAt());
                    assertThat(first.merge(table)).isEqualTo(table);
                }));
    }

    @Test
    void decodesABacklogFromBeforeAlterRenameDropAndCdcOff() {
        cql(
                "CREATE TABLE $.t (k int, c bigint, old uuid, v int, PRIMARY KEY (k, c)) WITH cdc = true",
                "CREATE TABLE $.dropped (k int PRIMARY KEY) WITH cdc = true",
                "CREATE TABLE $.off (k int PRIMARY KEY) WITH cdc = true");
        pipeline.start();
        pipeline.close();
        cql(
                "CREATE TABLE $.unseen (k int PRIMARY KEY)",
                "INSERT INTO $.unseen (k) VALUES (1)",
                "INSERT INTO $.t (k, c, old, v) VALUES (1, 2, uuid(), 3)",
                "INSERT INTO $.dropped (k) VALUES (2)",
                "INSERT INTO $.off (k) VALUES (3)",
                "DROP TABLE $.unseen",
                "DROP TABLE $.dropped",
                "ALTER TABLE $.off WITH cdc = false",
                "ALTER TABLE $.t DROP old",
                "ALTER TABLE $.t RENAME c TO d");
        pipeline.start();
        pipeline.catchUp();

        // DROP TABLE clears segments, so the agent cannot rule out that capture was off, and takes a snapshot too.
        assertThat(pipeline.changes("t"))
                .filteredOn(event -> !event.snapshot())
                .singleElement()
                .satisfies(event -> {
                    assertThat(column(event.table(), "d").type()).isEqualTo(NativeType.BIGINT);
                    assertThat(((RowChange) event.change()).row().columns()).containsOnlyKeys("v");
                });
        assertThat(pipeline.keys("dropped")).isEmpty();
        assertThat(pipeline.control(Status.class))
                .filteredOn(status -> status.table().name().table().equals("dropped"))
                .extracting(Status::generation)
                .containsExactly(1L, 1_000_000L);
        assertThat(pipeline.parked()).isEmpty();

        SOON.until(() ->
                !Files.readString(pipeline.state.resolve("schema.json")).matches("(?s).*\"retired_at_ms\":[1-9].*"));
        cql("INSERT INTO $.off (k) VALUES (4)");
        pipeline.catchUp();
        assertThat(pipeline.keys("off")).containsExactly(3);
    }
}
