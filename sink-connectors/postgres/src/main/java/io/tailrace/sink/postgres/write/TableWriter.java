package io.tailrace.sink.postgres.write;

import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.write.NewRowPredictor;
import io.tailrace.sink.postgres.catalog.PreparedTable;
import io.tailrace.sink.postgres.catalog.TargetLayout;
import io.tailrace.sink.postgres.jdbc.SqlSession;
import io.tailrace.sink.postgres.migration.Migrator;
import io.tailrace.sink.postgres.migration.TableRequirement;
import io.tailrace.sink.postgres.settings.PostgresSettings;
import io.tailrace.sink.postgres.settings.TargetTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Writes one table over one session: fits the table to the events, and the events to the table. */
public final class TableWriter {
    /** @param earlier the events of a Cassandra table that had this name before, with another key, and belong in its archive */
    public record Result(Map<SinkEvent, String> rejections, List<SinkEvent> earlier) {}

    public enum Purpose {
        STORE,
        /** The rows' earlier versions are to go, and nothing is to take their place. */
        WITHHOLD,
        /** All versions of the rows up to these events are to go, from a history too. */
        FORGET
    }

    private final SqlSession session;
    private final PostgresSettings settings;
    private final Migrator migrator;
    private final NewRowPredictor newRows;

    public TableWriter(SqlSession session, TargetTable target, PostgresSettings settings, NewRowPredictor newRows) {
        this.session = session;
        this.settings = settings;
        this.migrator = new Migrator(session, target, settings);
        this.newRows = newRows;
    }

    public Result write(List<SinkEvent> events, Purpose purpose) throws SQLException {
        List<TableRequirement> groups = TableRequirement.group(settings.mode().select(events), settings.mode());
        while (true) {
            Result result = new Result(new IdentityHashMap<>(), new ArrayList<>());
            List<List<SinkEvent>> accepted = migrateFor(groups, result);
            PreparedTable current = migrator.known();
            if (current == null || accepted.isEmpty()) {
                return result;
            }
            WriteAttempt attempt = new WriteAttempt(session, migrator, settings, current, result.rejections());
            boolean isDone = switch (purpose) {
                case STORE -> attempt.writeAsNew(accepted, newRows) || attempt.write(accepted);
                case WITHHOLD -> attempt.withhold(accepted);
                case FORGET -> attempt.forget(accepted);
            };
            if (isDone) {
                return result;
            }
            migrator.forget(); // The table has changed. Repeating what was written does no harm.
        }
    }

    /** Returns the groups that the table can now hold. */
    private List<List<SinkEvent>> migrateFor(List<TableRequirement> groups, Result result) throws SQLException {
        List<TableRequirement> met = new ArrayList<>();
        for (TableRequirement group : groups) {
            try {
                migrator.meet(group);
                met.add(group);
            } catch (RejectedRowException e) {
                session.rollback();
                // A table that cannot hold a row has none to delete.
                group.events().stream()
                        .filter(event -> !event.isDelete())
                        .forEach(event -> result.rejections().put(event, String.valueOf(e.getMessage())));
            }
        }
        List<List<SinkEvent>> accepted = new ArrayList<>();
        for (TableRequirement group : met) {
            TargetLayout layout = Objects.requireNonNull(migrator.known()).layout();
            if (layout.hasKeyOf(group.shape())) {
                accepted.add(group.events());
            } else if (settings.keepsOldRows() && layout.madeBySink()) {
                result.earlier().addAll(group.events());
            }
        }
        return accepted;
    }
}
