package io.tailrace.sink.postgres.write;

import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.write.NewRowPredictor;
import io.tailrace.sink.postgres.catalog.PreparedTable;
import io.tailrace.sink.postgres.jdbc.SqlFailure;
import io.tailrace.sink.postgres.jdbc.SqlSession;
import io.tailrace.sink.postgres.migration.Migrator;
import io.tailrace.sink.postgres.migration.TableRequirement;
import io.tailrace.sink.postgres.migration.TableRequirement.Extra;
import io.tailrace.sink.postgres.settings.PostgresSettings;
import io.tailrace.sink.postgres.settings.TableMode;
import io.tailrace.sink.postgres.statements.CellMapping;
import io.tailrace.sink.postgres.statements.DeleteStatements;
import io.tailrace.sink.postgres.statements.EncodedRow;
import io.tailrace.sink.postgres.statements.RowEncoder;
import io.tailrace.sink.postgres.statements.RowStatements;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;

/**
 * Writes events to a table as it was last seen. Its methods return false if the table has changed since.
 *
 * <p>Batches that only store rows share the table's lock. A batch with deletes, and a migration, hold it alone: an upsert
 * could not see a delete that is not yet committed, and would bring the row back.
 *
 * @param rejections takes each event that Postgres cannot hold, with the reason
 */
record WriteAttempt(
        SqlSession session,
        Migrator migrator,
        PostgresSettings settings,
        PreparedTable current,
        Map<SinkEvent, String> rejections) {
    boolean write(List<List<SinkEvent>> groups) throws SQLException {
        boolean soft = current.mode() == TableMode.SOFT_DELETE;
        List<EncodedRow> rows = new ArrayList<>();
        for (List<SinkEvent> group : groups) {
            new RowEncoder(current, group.get(0).shape()).encode(group, rows::add, rejections::putIfAbsent);
        }
        // A mirror's deletes may free a unique value for its other rows. A soft delete needs its row to be there.
        rows.sort(Comparator.comparing(row -> row.toDelete() == soft));
        if (!apply(rows, soft, rejections::putIfAbsent)) {
            return false;
        }
        // A history must show that a row was deleted, even if its last values do not fit.
        List<SinkEvent> deletes =
                rejections.keySet().stream().filter(SinkEvent::isDelete).toList();
        return current.mode() != TableMode.HISTORY
                || applyKeys(deletes, (encoder, event) -> encoder.toStore(event, null));
    }

    /** A history gets a mark in each version's place. A soft-deleted row would say that it was deleted, so it goes. */
    boolean withhold(List<List<SinkEvent>> groups) throws SQLException {
        return applyKeys(
                groups.stream().flatMap(List::stream).toList(),
                (encoder, event) -> current.mode() == TableMode.HISTORY
                        ? encoder.toSetAside(event)
                        : encoder.toDelete(event.deleteOfEarlier()));
    }

    boolean forget(List<List<SinkEvent>> groups) throws SQLException {
        return applyKeys(groups.stream().flatMap(List::stream).toList(), RowEncoder::toDelete);
    }

    /** False also, with nothing written, if Postgres will not take them so. The usual way then finds out why. */
    boolean writeAsNew(List<List<SinkEvent>> groups, NewRowPredictor newRows) throws SQLException {
        List<SinkEvent> events = groups.get(0);
        if (groups.size() > 1 || !newRows.areLikely(events)) {
            return false;
        }
        RowEncoder encoder = new RowEncoder(current, events.get(0).shape());
        try {
            if (migrator.catalog.lockAt(current, false)
                    && new RowStatements(session, current).storeNew(events, encoder)) {
                session.commit();
                return newRows.settle(true);
            }
        } catch (RejectedRowException e) {
            // The usual way reports it.
        } catch (SQLException e) {
            SqlFailure failure = new SqlFailure(e);
            if (failure.isAboutTheServer() || failure.isLock()) {
                throw e;
            }
        }
        session.rollback();
        return false;
    }

    private boolean applyKeys(List<SinkEvent> events, BiFunction<RowEncoder, SinkEvent, EncodedRow> encoding)
            throws SQLException {
        List<EncodedRow> rows = new ArrayList<>();
        for (SinkEvent event : events) {
            try {
                rows.add(encoding.apply(new RowEncoder(current, event.shape()), event));
            } catch (RejectedRowException keyDoesNotFit) {
                // Then the table has no row with that key.
            }
        }
        return apply(rows, false, (event, reason) -> {});
    }

    /** Halves a batch that Postgres refuses until the row at fault is alone. */
    private boolean apply(List<EncodedRow> rows, boolean soft, BiConsumer<SinkEvent, String> rejected)
            throws SQLException {
        try {
            return rows.isEmpty() || transact(rows, soft);
        } catch (SQLException e) {
            SqlFailure failure = new SqlFailure(e);
            if (!failure.isAboutARow()) {
                throw e;
            }
            session.rollback();
            if (rows.size() == 1) {
                return settle(rows.get(0), failure, rejected);
            }
            int half = rows.size() / 2;
            return apply(rows.subList(0, half), soft, rejected)
                    && apply(rows.subList(half, rows.size()), soft, rejected);
        }
    }

    /** Changes the table so that it holds the row, or rejects the row. */
    private boolean settle(EncodedRow row, SqlFailure failure, BiConsumer<SinkEvent, String> rejected)
            throws SQLException {
        SinkEvent event = row.event();
        if (row.toDelete() && !failure.isAboutAValue()) {
            throw new TableBlockedException(
                    "A row of " + current.target().quoted() + " cannot be deleted: " + failure.aboutADelete());
        }
        Extra missing = failure.isKeyCollision() ? Extra.SPELLING : failure.isWiderThanAPage() ? Extra.OVERFLOW : null;
        try {
            if (missing != null && current.layout().madeBySink()) {
                migrator.meet(new TableRequirement(event.shape(), Set.of(missing), List.of(event)));
                if (!current.equals(migrator.known())) {
                    return false;
                }
            }
            String column = failure.isAboutAValue() ? new CellMapping(current).columnThatRefuses(session, row) : null;
            if (!row.toDelete()) {
                rejected.accept(event, failure.aboutARow(current.keyNames(), column));
            }
        } catch (RejectedRowException e) {
            session.rollback();
            rejected.accept(event, String.valueOf(e.getMessage()));
        }
        return true;
    }

    private boolean transact(List<EncodedRow> rows, boolean soft) throws SQLException {
        List<EncodedRow> gone = rows.stream().filter(EncodedRow::toDelete).toList();
        List<EncodedRow> kept = rows.stream().filter(row -> !row.toDelete()).toList();
        if (!migrator.catalog.lockAt(current, !gone.isEmpty())) {
            session.rollback();
            return false;
        }
        DeleteStatements deletes = new DeleteStatements(session, current);
        deletes.apply(soft ? List.of() : gone, false, settings.deleteRetention());
        new RowStatements(session, current).store(kept);
        deletes.apply(soft ? gone : List.of(), true, settings.deleteRetention());
        if (!gone.isEmpty()) {
            deletes.forgetOld(gone.size());
        }
        session.commit();
        return true;
    }
}
