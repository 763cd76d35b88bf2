package io.tailrace.sink.postgres.read;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.RowShape;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.SourceColumn;
import io.tailrace.sink.common.spi.RowComparison;
import io.tailrace.sink.postgres.catalog.BlockRange;
import io.tailrace.sink.postgres.catalog.PreparedTable;
import io.tailrace.sink.postgres.catalog.TargetLayout;
import io.tailrace.sink.postgres.catalog.TargetLayout.Column;
import io.tailrace.sink.postgres.jdbc.SqlFailure;
import io.tailrace.sink.postgres.jdbc.SqlSession;
import io.tailrace.sink.postgres.settings.EventColumn;
import io.tailrace.sink.postgres.settings.PostgresSettings;
import io.tailrace.sink.postgres.settings.SqlNames;
import io.tailrace.sink.postgres.settings.TableMode;
import io.tailrace.sink.postgres.statements.BatchSql;
import io.tailrace.sink.postgres.statements.EncodedRow;
import io.tailrace.sink.postgres.statements.KeyMatch;
import io.tailrace.sink.postgres.statements.RowEncoder;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.ConnectException;

/**
 * Compares rows with one table. Postgres does the comparing, of what it holds with what it would make of the text that
 * the sink would send, so whatever a column's type rounds away is no difference.
 */
public final class TableReader {
    private final SqlSession session;

    private final PreparedTable stored;
    private final boolean addsColumns;
    private final KeyMatch keys;
    private final List<Column> written;
    private final String address;
    private final String isLive;

    public TableReader(SqlSession session, PreparedTable stored, PostgresSettings settings) {
        TargetLayout layout = stored.layout();
        layout.requireFor(stored.target(), settings.mode());
        for (Column column : layout.key()) {
            if (!stored.relation().columns().containsKey(column.target())) {
                throw new ConnectException(stored.target().quoted() + " lacks the key column " + column.quoted()
                        + ". Add or rename it in Postgres.");
            }
        }
        this.session = session;

        this.stored = stored;
        this.addsColumns = settings.addsColumns();
        this.keys = new KeyMatch(stored);
        this.written = stored.written();
        this.address = RowAddresses.expression(stored);
        this.isLive = layout.mode() == TableMode.SOFT_DELETE ? "NOT t." + EventColumn.DELETED.column : "true";
    }

    public List<RowComparison> compare(List<SinkEvent> events) throws SQLException {
        if (!stored.layout().hasKeyOf(events.get(0).shape())) {
            return Collections.nCopies(events.size(), RowComparison.NOTHING);
        }
        IdentityHashMap<SinkEvent, RowComparison> held = new IdentityHashMap<>();
        RowEncoder encoder = new RowEncoder(stored, events.get(0).shape());
        List<EncodedRow> rows = new ArrayList<>();
        for (SinkEvent event : events) {
            try {
                EncodedRow row = encoder.toStore(event);
                if (row.spelling() == null || mayHoldLostSpellings()) {
                    rows.add(row);
                }
            } catch (RejectedRowException e) {
                held.put(event, RowComparison.unfit(e));
            }
        }
        for (Map.Entry<String, List<EncodedRow>> group : keys.byCondition(rows).entrySet()) {
            compare(query(group.getKey()), group.getValue(), held);
        }
        return events.stream()
                .map(event -> held.getOrDefault(event, RowComparison.NOTHING))
                .toList();
    }

    /** If not, a row that prints like such a key is another key's. */
    private boolean mayHoldLostSpellings() {
        return stored.hasSpelling()
                || stored.layout().form().lacksSpellings()
                || stored.relation().holdsAsText(stored.layout().key());
    }

    /** Halves a batch until a row that does not fit a user's column is alone. */
    private void compare(String query, List<EncodedRow> rows, IdentityHashMap<SinkEvent, RowComparison> held)
            throws SQLException {
        List<List<String>> found;
        try {
            found = session.rows(
                    query, BatchSql.arrays(rows, stored.layout().key().size() + written.size()));
        } catch (SQLException e) {
            SqlFailure failure = new SqlFailure(e);
            if (!failure.isAboutARow()) {
                throw e;
            }
            session.rollback();
            session.beginReading();
            if (rows.size() == 1) {
                held.put(
                        rows.get(0).event(),
                        RowComparison.unfit(new RejectedRowException(failure.aboutARow(stored.keyNames(), null))));
            } else {
                compare(query, rows.subList(0, rows.size() / 2), held);
                compare(query, rows.subList(rows.size() / 2, rows.size()), held);
            }
            return;
        }
        List<SourceColumn> lacking = lacking(rows.get(0).event().shape());
        for (List<String> answer : found) {
            SinkEvent event = rows.get(Integer.parseInt(answer.get(0)) - 1).event();
            held.put(event, RowComparison.at(answer.get(1), differing(event, answer.get(2), lacking)));
        }
    }

    private List<String> differing(SinkEvent event, String flags, List<SourceColumn> lacking) {
        Struct after = event.after();
        List<String> differing = new ArrayList<>();
        if (after != null) {
            for (int i = flags.indexOf('1'); i >= 0; i = flags.indexOf('1', i + 1)) {
                differing.add(written.get(i).name());
            }
            lacking.stream()
                    .filter(column -> after.get(column.field()) != null)
                    .forEach(column -> differing.add(column.name()));
        }
        return differing;
    }

    /** Its third column has a 1 for each written column that differs, and a 0 for each other. */
    private String query(String condition) {
        StringJoiner flags = new StringJoiner(", ", "array_to_string(ARRAY[", "]::int[], '')");
        for (int i = 0; i < written.size(); i++) {
            Column column = written.get(i);
            flags.add("(" + stored.valueOf(column) + "::text COLLATE \"C\" IS DISTINCT FROM b.c" + (keys.width() + i)
                    + "::" + stored.attribute(column).declared() + "::text)::int");
        }
        return "SELECT b.place, " + address + ", " + flags + " FROM " + BatchSql.sql(keys.width() + written.size())
                + ", " + stored.name() + " t WHERE " + condition + " AND " + isLive;
    }

    /** The source's columns that the table lacks, and would gain with the next row. */
    private List<SourceColumn> lacking(RowShape shape) {
        Set<String> held = written.stream().map(Column::name).collect(toSet());
        return shape.values().stream()
                .filter(column -> addsColumns
                        && !held.contains(column.name())
                        && !stored.relation().columns().containsKey(targetOf(column)))
                .toList();
    }

    private String targetOf(SourceColumn source) {
        return stored.layout().values().stream()
                .filter(column -> column.name().equals(source.name()))
                .map(Column::target)
                .findFirst()
                .orElseGet(() -> SqlNames.column(source.name()));
    }

    /** Of a row that {@link #compare} has found. */
    public Map<String, String> values(SinkEvent event) throws SQLException {
        List<EncodedRow> rows = List.of(new RowEncoder(stored, event.shape()).toStore(event));
        List<Column> columns =
                Stream.concat(stored.layout().key().stream(), written.stream()).toList();
        String query = columns.stream()
                        .map(column -> "coalesce(to_jsonb(" + stored.valueOf(column) + ")::text, 'null')")
                        .collect(joining(", ", "SELECT ", " FROM "))
                + BatchSql.sql(keys.width() + written.size()) + ", " + stored.name() + " t WHERE "
                + keys.byCondition(rows).keySet().iterator().next() + " AND " + isLive;
        Map<String, String> values = new LinkedHashMap<>();
        for (List<String> found : session.rows(query, BatchSql.arrays(rows, columns.size()))) {
            IntStream.range(0, columns.size())
                    .forEach(i -> values.put(columns.get(i).name(), found.get(i)));
        }
        return values;
    }

    public List<BlockRange> blocks() throws SQLException {
        return BlockRange.of(session, stored.relation());
    }

    public List<String> addresses(BlockRange blocks) throws SQLException {
        return session.column(
                "SELECT " + address + " FROM " + stored.name() + " t WHERE " + blocks.condition() + " AND " + isLive);
    }
}
