package io.tailrace.sink.postgres;

import io.tailrace.sink.common.NewRows;
import io.tailrace.sink.common.RowEvent;
import io.tailrace.sink.common.RowWriter;
import io.tailrace.sink.common.SourceTable;
import io.tailrace.sink.common.TargetUnavailableException;
import io.tailrace.sink.postgres.TableWriter.Rejection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Owns a task's connection. After a failure it forgets the connection and all that it knew of the tables. */
final class PostgresWriter implements RowWriter {
    private final PostgresSettings settings;
    private final Target.Format tableNames;
    private final Map<Target, TableWriter> tables = new HashMap<>();
    /** These outlast a failure, which a bet may have caused. */
    private final Map<Target, NewRows> bets = new HashMap<>();

    private @Nullable Session session;

    PostgresWriter(PostgresSettings settings) {
        this.settings = settings;
        this.tableNames = settings.tableNames();
    }

    @Override
    public void write(SourceTable table, List<RowEvent> events, BiConsumer<RowEvent, String> rejected) {
        write(tableNames.targetOf(events.get(0)), events)
                .forEach(rejection -> rejected.accept(rejection.event(), rejection.reason()));
    }

    @Override
    public boolean needsEveryVersion() {
        return settings.mode() != Mode.MIRROR;
    }

    private List<Rejection> write(Target table, List<RowEvent> events) {
        boolean wasKnown = tables.containsKey(table);
        Session open = session();
        try {
            return tables.computeIfAbsent(
                            table,
                            name -> new TableWriter(
                                    open, name, settings, bets.computeIfAbsent(name, unused -> new NewRows())))
                    .write(events);
        } catch (SQLException e) {
            close();
            SqlFailure failure = new SqlFailure(e);
            if (wasKnown && failure.isChangedTable()) {
                return write(table, events);
            }
            String message = "Cannot write " + table.source() + " to " + settings.address() + " (" + failure + ").";
            throw failure.willPass()
                    ? new TargetUnavailableException(message)
                    : new ConnectException(
                            message + " The role must be allowed to create tables in the schema, and own "
                                    + table.quoted() + " or, with " + PostgresSettings.ADD_COLUMNS
                                    + " at false, be allowed to read and write it. Put it right and restart the task.");
        }
    }

    private Session session() {
        if (session == null) {
            try {
                session = new Session(settings);
            } catch (SQLException e) {
                SqlFailure failure = new SqlFailure(e);
                String message = failure.whileConnecting(settings.address());
                throw failure.willPass() ? new TargetUnavailableException(message) : new ConnectException(message);
            }
        }
        return session;
    }

    @Override
    public void close() {
        tables.clear();
        if (session != null) {
            session.close();
            session = null;
        }
    }
}
