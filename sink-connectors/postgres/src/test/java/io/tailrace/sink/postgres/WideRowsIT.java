package io.tailrace.sink.postgres;

import static io.tailrace.sink.contract.Cql.type;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.common.spi.RowComparison;
import io.tailrace.sink.contract.Events;
import io.tailrace.sink.contract.Sink;
import io.tailrace.sink.postgres.settings.SqlNames;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A row that is wider than a page is held, and its table reads as before. */
class WideRowsIT extends PostgresTestBase {
    private static final int WIDTH = 520;
    private static final String ID = "123e4567-e89b-42d3-a456-426614174000";
    private static final String ODD = "it's \\ a \"name\"?";

    @ParameterizedTest
    @ValueSource(strings = {"mirror", "soft-delete", "history"})
    void itsLastColumnsMoveBehindAViewAndGoOnChanging(String mode) {
        Map<String, String> settings = settings("mode", mode);
        Events events = wide().column(ODD, "duration");
        List<Object> span = List.of(-14, 0, -1000L);
        write(settings, events.upsert(1, row(1, null, span)));
        sql("GRANT SELECT ON " + table + " TO PUBLIC");

        write(settings, events.upsert(2, row(2, ID, span)));
        assertThat(rows("k, r0, r519, " + SqlNames.quote(ODD) + "::text"))
                .containsExactly("1|null|null|P-1Y-2MT-0.000001S", "2|" + ID + "|" + ID + "|P-1Y-2MT-0.000001S");

        write(
                settings,
                wide().column(ODD, type("int"), 2)
                        .column("more", type("text"), 2)
                        .upsert(3, row(3, ID, 7, "x")));
        assertThat(rows("k, " + SqlNames.quote(ODD) + " + 1, more"))
                .containsExactly("1|null|null", "2|null|null", "3|8|x");
        assertThat(sql("SELECT has_table_privilege('public', '" + table + "', 'SELECT')"))
                .containsExactly("t");

        write(
                settings,
                events().key("k", type("text"), 9).column("v", type("int"), 9).upsert(4, "a", 1));
        assertThat(rows("k, v")).containsExactly("a|1");
    }

    @Test
    void itIsComparedDeletedAndShownAgainLikeAnyOther() {
        Events events = wide().column("last", "int");
        Sink sink = sink();
        sink.put(events.upsert(1, row(1, ID, 1)), events.upsert(1, row(2, ID, 2)));

        try (PostgresReader reader = new PostgresReader(settings())) {
            assertThat(reader.compare(read(events.upsert(1, row(1, ID, 1)), events.upsert(1, row(2, ID, 3)))))
                    .containsExactly(RowComparison.at("[1]", List.of()), RowComparison.at("[2]", List.of("last")));
        }
        sql("DROP VIEW " + table);
        sink.put(events.tombstone(2, 1));

        assertThat(rows("k, last")).containsExactly("2|2");
    }

    @Test
    void aViewOnAColumnThatMustMoveCostsOnlyThatRow() {
        Events events = wide();
        write(settings(), events.upsert(1, row(1, null)));
        sql("CREATE VIEW " + keyspace + ".report AS SELECT r519 FROM " + table);

        assertThat(refusals(settings(), events.upsert(2, row(2, ID)), events.upsert(2, row(3, null))))
                .singleElement()
                .asString()
                .contains("r519", "in the way");
        assertThat(rows("k")).containsExactly("1", "3");
    }

    private Events wide() {
        Events events = events().key("k", "int");
        IntStream.range(0, WIDTH).forEach(i -> events.column("r" + i, "uuid"));
        return events;
    }

    private static Object[] row(int key, String id, Object... more) {
        List<Object> row = new ArrayList<>(List.of(key));
        row.addAll(Collections.nCopies(WIDTH, id));
        row.addAll(List.of(more));
        return row.toArray();
    }
}
