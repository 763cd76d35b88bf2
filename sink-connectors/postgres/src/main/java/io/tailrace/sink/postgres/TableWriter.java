package io.tailrace.sink.postgres;

import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.write.NewRowPredictor;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Writes one table over one session: fits the table to the events, and the events to the table. */
final class TableWriter {
    record Rejection(SinkEvent event, String reason) {}

    /** @param earlier the events of a Cassandra table that had this name before, with another key, and belong in an {@link Archive} */
    record Result(List<Rejection> rejections, List<SinkEvent> earlier) {}

    private final Session session;
    private final Target target;
    private final PostgresSettings settings;
    private final Mode mode;
    private final Catalog catalog;
    private final Migrator migrator;
    private final NewRowPredictor newRows;

    TableWriter(Session session, Target target, PostgresSettings settings, NewRowPredictor newRows) {
        this.newRows = newRows;
        this.session = session;
        this.target = target;
        this.settings = settings;
        this.mode = settings.mode();
        this.catalog = new Catalog(session, target);
        this.migrator = new Migrator(session, target, catalog, settings);
    }

    /** @param withholds whether the rows' earlier versions are to go, and nothing is to take their place */
    Result write(List<SinkEvent> events, boolean withholds) throws SQLException {
        List<Need.Group> groups = Need.group(mode.select(events), mode);
        while (true) {
            Result result = new Result(new ArrayList<>(), new ArrayList<>());
            List<List<SinkEvent>> accepted = migrateFor(groups, result);
            Stored current = migrator.known();
            if (current == null || accepted.isEmpty()) {
                return result;
            }
            Attempt attempt = new Attempt(session, target, catalog, migrator, settings, current);
            if (withholds ? attempt.withhold(accepted) : write(attempt, accepted)) {
                result.rejections().addAll(attempt.rejections());
                return result;
            }
            migrator.forget(); // The table has changed. Repeating what was written does no harm.
        }
    }

    private boolean write(Attempt attempt, List<List<SinkEvent>> groups) throws SQLException {
        return (groups.size() == 1
                        && newRows.areLikely(groups.get(0))
                        && newRows.settle(attempt.writeAsNew(groups.get(0))))
                || attempt.write(groups);
    }

    /** Returns the groups that the table can now hold. */
    private List<List<SinkEvent>> migrateFor(List<Need.Group> groups, Result result) throws SQLException {
        List<Need.Group> met = new ArrayList<>();
        for (Need.Group group : groups) {
            try {
                migrator.meet(group.need());
                met.add(group);
            } catch (RejectedRowException e) {
                session.rollback();
                // A table that cannot hold a row has none to delete.
                group.events().stream()
                        .filter(event -> !event.isDelete())
                        .forEach(
                                event -> result.rejections().add(new Rejection(event, String.valueOf(e.getMessage()))));
            }
        }
        List<List<SinkEvent>> accepted = new ArrayList<>();
        for (Need.Group group : met) {
            Layout layout = Objects.requireNonNull(migrator.known()).layout();
            if (layout.hasKeyOf(group.need().shape())) {
                accepted.add(group.events());
            } else if (settings.keepsOldRows() && layout.madeBySink()) {
                result.earlier().addAll(group.events());
            }
        }
        return accepted;
    }
}
