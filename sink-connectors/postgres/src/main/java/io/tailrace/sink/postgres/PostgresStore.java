package io.tailrace.sink.postgres;

import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.spi.TargetStore;
import io.tailrace.sink.postgres.catalog.BlockRange;
import io.tailrace.sink.postgres.catalog.LayoutCatalog;
import io.tailrace.sink.postgres.catalog.PreparedTable;
import io.tailrace.sink.postgres.catalog.Relation;
import io.tailrace.sink.postgres.healing.Incarnations;
import io.tailrace.sink.postgres.healing.StateTable;
import io.tailrace.sink.postgres.healing.SweepStatements;
import io.tailrace.sink.postgres.healing.WatermarkTable;
import io.tailrace.sink.postgres.jdbc.LazySession;
import io.tailrace.sink.postgres.migration.KeyConstraints;
import io.tailrace.sink.postgres.settings.PostgresSettings;
import io.tailrace.sink.postgres.settings.SqlNames;
import io.tailrace.sink.postgres.settings.TableMode;
import io.tailrace.sink.postgres.settings.TargetTable;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What a task needs of Postgres to heal its tables. No transaction outlasts a call, or a page of a scan. */
final class PostgresStore implements TargetStore {
    private interface Query<T> {
        List<T> run(SweepStatements table) throws SQLException;
    }

    private final PostgresSettings settings;
    private final TargetTable.Format tableNames;
    private final LazySession connection;
    private final Incarnations incarnations;

    PostgresStore(PostgresSettings settings) {
        this.settings = settings;
        this.tableNames = settings.tableNames();
        this.connection = new LazySession(settings);
        this.incarnations = new Incarnations(settings);
    }

    @Override
    public Map<String, String> read(Collection<String> keys) {
        return connection.run(null, session -> StateTable.open(session).read(keys));
    }

    @Override
    public boolean replace(String key, @Nullable String expected, @Nullable String value) {
        return connection.run(null, session -> StateTable.open(session).replace(key, expected, value));
    }

    @Override
    public boolean put(List<TableMark> marks) {
        return connection.run(null, session -> WatermarkTable.put(session, settings.connector(), marks));
    }

    @Override
    public String placeOf(SinkEvent event) {
        return tableNames.targetOf(event).place();
    }

    @Override
    public @Nullable String incarnation(String place) {
        TargetTable target = TargetTable.at(place);
        return connection
                .run(target, session -> incarnations.of(session, target))
                .orElse(null);
    }

    @Override
    public boolean isMirror() {
        return settings.mode() == TableMode.MIRROR;
    }

    @Override
    public boolean mayHoldRows(String place) {
        TargetTable target = TargetTable.at(place);
        return connection.run(target, session -> {
            session.begin();
            Relation relation = Relation.read(session, target);
            return relation != null
                    && relation.columns().containsKey(SqlNames.ROW_VERSION)
                    && session.hasRow(relation.name());
        });
    }

    @Override
    public List<String> addresses(String place, List<SinkEvent> events) {
        return events.isEmpty() ? List.of() : query(place, table -> table.addresses(events));
    }

    @Override
    public void scan(String place, Consumer<List<Row>> pages) {
        for (BlockRange blocks : query(place, SweepStatements::blocks)) {
            List<Row> page = query(place, table -> table.page(blocks));
            if (!page.isEmpty()) {
                pages.accept(page);
            }
        }
    }

    @Override
    public void remove(String place, List<Row> rows) {
        var unused = query(place, table -> table.remove(rows));
    }

    /** Empty unless the table is a mirror of the place's own source. */
    private <T> List<T> query(String place, Query<T> query) {
        TargetTable target = TargetTable.at(place);
        return connection.run(target, session -> {
            session.begin();
            PreparedTable stored = new LayoutCatalog(session, target).peek();
            if (stored == null || !stored.layout().isFor(target, TableMode.MIRROR)) {
                return List.of();
            }
            KeyConstraints.require(
                    target,
                    stored.layout(),
                    stored.relation(),
                    stored.relation().columns()::containsKey,
                    true);
            return query.run(new SweepStatements(session, stored));
        });
    }

    @Override
    public void close() {
        connection.close();
    }
}
