package io.tailrace.sink.postgres;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.tailrace.sink.common.NewRows;
import io.tailrace.sink.common.RejectedRowException;
import io.tailrace.sink.common.RowEvent;
import io.tailrace.sink.postgres.Migration.Need;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Field;

/**
 * Writes one table over one session. Batches that only store rows share the table's lock. A batch with deletes, and a
 * migration, hold it alone: an upsert could not see a delete that is not yet committed, and would bring the row back.
 */
final class TableWriter {
    record Rejection(RowEvent event, String reason) {}

    private final Session session;
    private final Target target;
    private final PostgresSettings settings;
    private final Mode mode;
    private final Catalog catalog;
    private final Migrator migrator;
    private final NewRows newRows;

    TableWriter(Session session, Target target, PostgresSettings settings, NewRows newRows) {
        this.newRows = newRows;
        this.session = session;
        this.target = target;
        this.settings = settings;
        this.mode = settings.mode();
        this.catalog = new Catalog(session, target);
        this.migrator = new Migrator(session, target, catalog, settings);
    }

    List<Rejection> write(List<RowEvent> events) throws SQLException {
        Map<Need, List<RowEvent>> groups =
                mode.select(events).stream().collect(groupingBy(this::needOf, LinkedHashMap::new, toList()));
        while (true) {
            List<Rejection> rejections = new ArrayList<>();
            List<List<RowEvent>> accepted = migrateFor(groups, rejections);
            Stored current = migrator.known();
            if (current == null
                    || (accepted.size() == 1
                            && newRows.areLikely(accepted.get(0))
                            && newRows.settle(applyAsNew(current, accepted.get(0))))
                    || (apply(current, encode(current, accepted, rejections), rejections)
                            && apply(current, bareDeletes(current, accepted, rejections), new ArrayList<>()))) {
                return rejections;
            }
            migrator.forget(); // Another task has changed the table. Repeating what was written does no harm.
        }
    }

    private Need needOf(RowEvent event) {
        boolean hasNull = false;
        for (Field field : event.key().schema().fields()) {
            hasNull |= event.key().get(field) == null;
        }
        return new Need(event.shape(), hasNull && mode.stores(event));
    }

    /** Returns the groups that the table can now hold. */
    private List<List<RowEvent>> migrateFor(Map<Need, List<RowEvent>> groups, List<Rejection> rejections)
            throws SQLException {
        List<List<RowEvent>> accepted = new ArrayList<>();
        for (Map.Entry<Need, List<RowEvent>> group : groups.entrySet()) {
            try {
                migrator.meet(group.getKey());
                accepted.add(group.getValue());
            } catch (RejectedRowException e) {
                session.rollback();
                group.getValue().forEach(event -> rejections.add(new Rejection(event, String.valueOf(e.getMessage()))));
            }
        }
        return accepted;
    }

    private List<EncodedRow> encode(Stored current, List<List<RowEvent>> groups, List<Rejection> rejections) {
        List<EncodedRow> rows = new ArrayList<>();
        for (List<RowEvent> group : groups) {
            RowEncoder encoder = new RowEncoder(target, current, group.get(0).shape());
            for (RowEvent event : group) {
                try {
                    // First, so that a row is marked as deleted even if its last values do not fit.
                    if (mode.deletes(event)) {
                        rows.add(encoder.toDelete(event));
                    }
                    if (mode.stores(event)) {
                        rows.add(encoder.toStore(event));
                    }
                } catch (RejectedRowException e) {
                    // A key that Postgres cannot hold has no row to delete.
                    if (mode.stores(event)) {
                        rejections.add(new Rejection(event, String.valueOf(e.getMessage())));
                    }
                }
            }
        }
        // A mirror's deletes may free a unique value for its other rows. A soft delete needs its row to be there.
        rows.sort(Comparator.comparing(row -> row.toDelete() == (mode == Mode.SOFT_DELETE)));
        return rows;
    }

    /** A history must show that a row was deleted, even if its last values do not fit. */
    private List<EncodedRow> bareDeletes(Stored current, List<List<RowEvent>> groups, List<Rejection> rejections) {
        List<EncodedRow> rows = new ArrayList<>();
        for (Rejection rejection : rejections) {
            RowEvent event = rejection.event();
            if (mode == Mode.HISTORY && event.isDelete() && groups.stream().anyMatch(group -> group.contains(event))) {
                try {
                    rows.add(new RowEncoder(target, current, event.shape()).toStore(event, null));
                } catch (RejectedRowException keyDoesNotFit) {
                    // Then the history has no row with that key.
                }
            }
        }
        return rows;
    }

    /** False, with nothing written, if Postgres will not take them so. The usual way then finds out why. */
    private boolean applyAsNew(Stored current, List<RowEvent> events) throws SQLException {
        RowEncoder encoder = new RowEncoder(target, current, events.get(0).shape());
        try {
            if (catalog.lockAt(current, false)
                    && new RowStatements(session, target, current).storeNew(events, encoder)) {
                session.commit();
                return true;
            }
        } catch (RejectedRowException e) {
            // The usual way reports it.
        } catch (SQLException e) {
            if (new SqlFailure(e).willPass()) {
                throw e;
            }
        }
        session.rollback();
        return false;
    }

    /** Halves a batch that Postgres refuses until the row at fault is alone. False if the layout is out of date. */
    private boolean apply(Stored current, List<EncodedRow> rows, List<Rejection> rejections) throws SQLException {
        RowStatements statements = new RowStatements(session, target, current);
        try {
            return rows.isEmpty() || transact(current, statements, rows);
        } catch (SQLException e) {
            SqlFailure failure = new SqlFailure(e);
            if (!failure.isAboutARow()) {
                throw e;
            }
            session.rollback();
            if (rows.size() == 1) {
                String column = failure.isAboutAValue() ? statements.columnThatRefuses(rows.get(0)) : null;
                rejections.add(new Rejection(rows.get(0).event(), failure.aboutARow(current.layout(), column)));
                return true;
            }
            int half = rows.size() / 2;
            return apply(current, rows.subList(0, half), rejections)
                    && apply(current, rows.subList(half, rows.size()), rejections);
        }
    }

    private boolean transact(Stored current, RowStatements statements, List<EncodedRow> rows) throws SQLException {
        List<EncodedRow> deletes = rows.stream().filter(EncodedRow::toDelete).toList();
        List<EncodedRow> stores = rows.stream().filter(row -> !row.toDelete()).toList();
        if (!catalog.lockAt(current, !deletes.isEmpty())) {
            session.rollback();
            return false;
        }
        if (rows.get(0).toDelete()) {
            statements.delete(deletes, settings.deleteRetention());
            statements.store(stores);
        } else {
            statements.store(stores);
            statements.delete(deletes, settings.deleteRetention());
        }
        if (!deletes.isEmpty()) {
            statements.forgetOldDeletes(deletes.size());
        }
        session.commit();
        return true;
    }
}
