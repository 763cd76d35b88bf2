package io.tailrace.sink.postgres;

import static io.tailrace.sink.contract.Cql.type;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.sink.common.rows.KeySignatures;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.contract.Events;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A table that is made again with another key. Tasks see the switch at different moments, and a replay sees it again. */
class RemadeIT extends PostgresTestBase {
    private final Events old = events().key("k", "int").column("v", "text").column("gone", "int");
    private final Events remade =
            events().key("k", type("bigint"), 5).key("c", type("int"), 5).column("v", type("text"), 5);
    private final Events retyped = events().key("k", type("bigint"), 5).column("v", type("text"), 5);

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {0, 1, 2, 3, 4, 5})
    void inAnyOrderOnlyTheNewRowsStay(long seed) {
        List<SinkRecord> topic = new ArrayList<>(List.of(
                old.upsert(1, 1, "old", 1),
                old.upsert(2, 2, "old", 2),
                old.delete(20, 1),
                old.tombstone(20, 1),
                old.tombstone(21, 2),
                retyped.upsert(10, 1L, "new"),
                retyped.upsert(11, 3L, "new"),
                retyped.tombstone(12, 4L)));
        Collections.shuffle(topic, new Random(seed));

        topic.forEach(record -> write(settings(), record));
        assertThat(rows("k, v")).containsExactly("1|new", "3|new");
        write(settings(), topic.toArray(SinkRecord[]::new));

        assertThat(rows("k, v")).containsExactly("1|new", "3|new");
        assertThat(columns()).containsExactly("k|bigint", "v|text");
    }

    @Test
    void theTableKeepsItsGrantsAndViewsAndWaitsForAViewOnItsKey() {
        write(settings(), old.upsert(1, 1, "old", 1));
        sql("GRANT SELECT ON " + table + " TO PUBLIC; CREATE VIEW " + keyspace + ".texts AS SELECT v FROM " + table
                + "; CREATE VIEW " + keyspace + ".keys AS SELECT k FROM " + table);

        assertThatThrownBy(() -> write(settings(), remade.upsert(2, 1L, 1, "new")))
                .isInstanceOf(TableBlockedException.class)
                .hasMessageContainingAll("column k", "view");
        sql("DROP VIEW " + keyspace + ".keys");
        write(settings(), remade.upsert(2, 1L, 1, "new"), remade.upsert(2, 2L, null, "static"));

        assertThat(sql("SELECT v FROM " + keyspace + ".texts")).containsExactlyInAnyOrder("new", "static");
        assertThat(sql("SELECT has_table_privilege('public', '" + table + "', 'SELECT')"))
                .containsExactly("t");
    }

    @ParameterizedTest
    @CsvSource({"soft-delete, __deleted, 1|t", "history, __op, 1|c 1|d"})
    void rowsThatAreKeptMoveToATableOfTheirOwn(String mode, String mark, String expected) {
        Map<String, String> settings = settings("mode", mode);
        write(settings, old.upsert(1, 1, "old", 1));

        write(settings, remade.upsert(2, 1L, 1, "new"));
        write(settings, old.delete(3, 1, "old", 1), old.upsert(1, 1, "old", 1));

        assertThat(rows("v")).containsExactly("new");
        String archive = sql("SELECT tablename FROM pg_tables WHERE schemaname = '" + keyspace
                        + "' AND tablename ~ '^t__'")
                .get(0);
        assertThat(sql("SELECT gone, " + mark + " FROM " + keyspace + "." + archive))
                .containsExactlyInAnyOrder(expected.split(" "));
    }

    @Test
    void soDoThoseOfAMirrorWhoseTransformSkipsDeletes() {
        Map<String, String> settings = settings(
                "transforms",
                "unwrap",
                "transforms.unwrap.type",
                "io.tailrace.smt.Unwrap",
                "transforms.unwrap.skipped.causes",
                "ttl");
        write(settings, old.upsert(1, 1, "expired", 1));

        write(settings, remade.upsert(2, 1L, 1, "new"));

        assertThat(sql("SELECT v FROM " + table + "__"
                        + KeySignatures.of(read(old.tombstone(1, 1)).get(0).shape())))
                .containsExactly("expired");
    }

    @Test
    void aUsersTableWaitsForItsNewKeyAndAReplayGetsPastTheOldRows() {
        sql("CREATE SCHEMA " + keyspace + "; CREATE TABLE " + table + " (k bigint PRIMARY KEY)");
        write(settings(), old.upsert(1, 1, "old", 1));
        assertThatThrownBy(() -> write(settings(), remade.upsert(3, 1L, 1, "new")))
                .isInstanceOf(TableBlockedException.class)
                .hasMessageContaining("lacks the key column \"c\"");

        sql("DROP TABLE " + table + "; CREATE TABLE " + table + " (k bigint, c int, PRIMARY KEY (k, c))");
        assertThat(refusals(settings(), old.upsert(1, 1, "old", 1))).hasSize(1);
        write(settings(), old.delete(2, 1));
        write(settings(), remade.upsert(3, 1L, 1, "new"));

        assertThat(rows("v")).containsExactly("new");
    }

    @Test
    void aUsersTableThatFitsBothLosesOnlyTheOldTablesRows() {
        sql("CREATE SCHEMA " + keyspace + "; CREATE TABLE " + table + " (k bigint PRIMARY KEY, v text); INSERT INTO "
                + table + " VALUES (9, 'mine')");
        write(settings(), old.upsert(1, 1, "old", 1), old.upsert(1, 2, "old", 1));

        write(settings(), retyped.upsert(2, 1L, "new"));
        write(settings(), old.tombstone(3, 1));

        assertThat(rows("k, v")).containsExactly("1|new", "9|mine");
    }
}
