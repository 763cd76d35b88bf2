package io.tailrace.sink.postgres.write;

import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.write.NewRowPredictor;
import io.tailrace.sink.postgres.catalog.LayoutCatalog;
import io.tailrace.sink.postgres.catalog.PreparedTable;
import io.tailrace.sink.postgres.catalog.TargetLayout;
import io.tailrace.sink.postgres.jdbc.SqlSession;
import io.tailrace.sink.postgres.migration.Migrator;
import io.tailrace.sink.postgres.migration.TableRequirement;
import io.tailrace.sink.postgres.settings.PostgresSettings;
import io.tailrace.sink.postgres.settings.TableMode;
import io.tailrace.sink.postgres.settings.TargetTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Writes one table over one session: fits the table to the events, and the events to the table. */
public final class TableWriter {
    public record Rejection(SinkEvent event, String reason) {}

    /** @param earlier the events of a Cassandra table that had this name before, with another key, and belong in an {@code ArchiveTable} */
    public record Result(List<Rejection> rejections, List<SinkEvent> earlier) {}

    private final SqlSession session;
    private final TargetTable target;
    private final PostgresSettings settings;
    private final TableMode mode;
    private final LayoutCatalog catalog;
    private final Migrator migrator;
    private final NewRowPredictor newRows;

    public TableWriter(SqlSession session, TargetTable target, PostgresSettings settings, NewRowPredictor newRows) {
        this.newRows = newRows;
        this.session = session;
        this.target = target;
        this.settings = settings;
        this.mode = settings.mode();
        this.catalog = new LayoutCatalog(session, target);
        this.migrator = new Migrator(session, target, catalog, settings);
    }

    /** @param withholds whether the rows' earlier versions are to go, and nothing is to take their place */
    public Result write(List<SinkEvent> events, boolean withholds) throws SQLException {
        List<TableRequirement.Group> groups = TableRequirement.group(mode.select(events), mode);
        while (true) {
            Result result = new Result(new ArrayList<>(), new ArrayList<>());
            List<List<SinkEvent>> accepted = migrateFor(groups, result);
            PreparedTable current = migrator.known();
            if (current == null || accepted.isEmpty()) {
                return result;
            }
            WriteAttempt attempt = new WriteAttempt(session, target, catalog, migrator, settings, current);
            if (withholds ? attempt.withhold(accepted) : write(attempt, accepted)) {
                result.rejections().addAll(attempt.rejections());
                return result;
            }
            migrator.forget(); // The table has changed. Repeating what was written does no harm.
        }
    }

    private boolean write(WriteAttempt attempt, List<List<SinkEvent>> groups) throws SQLException {
        return (groups.size() == 1
                        && newRows.areLikely(groups.get(0))
                        && newRows.settle(attempt.writeAsNew(groups.get(0))))
                || attempt.write(groups);
    }

    /** Returns the groups that the table can now hold. */
    private List<List<SinkEvent>> migrateFor(List<TableRequirement.Group> groups, Result result) throws SQLException {
        List<TableRequirement.Group> met = new ArrayList<>();
        for (TableRequirement.Group group : groups) {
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
        for (TableRequirement.Group group : met) {
            TargetLayout layout = Objects.requireNonNull(migrator.known()).layout();
            if (layout.hasKeyOf(group.need().shape())) {
                accepted.add(group.events());
            } else if (settings.keepsOldRows() && layout.madeBySink()) {
                result.earlier().addAll(group.events());
            }
        }
        return accepted;
    }
}
