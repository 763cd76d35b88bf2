package io.tailrace.sink.postgres;

import static java.util.stream.Collectors.groupingBy;

import io.tailrace.sink.common.rows.KeySignatures;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.spi.TargetUnavailableException;
import io.tailrace.sink.common.spi.TargetWriter;
import io.tailrace.sink.common.write.NewRowPredictor;
import io.tailrace.sink.postgres.jdbc.LazySession;
import io.tailrace.sink.postgres.jdbc.SqlFailure;
import io.tailrace.sink.postgres.jdbc.SqlSession;
import io.tailrace.sink.postgres.settings.PostgresSettings;
import io.tailrace.sink.postgres.settings.TableMode;
import io.tailrace.sink.postgres.settings.TargetTable;
import io.tailrace.sink.postgres.write.TableWriter;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** Owns a task's connection for rows. After a failure it forgets what it knew of the tables concerned. */
final class PostgresWriter implements TargetWriter {
    private final PostgresSettings settings;
    private final TargetTable.Format tableNames;
    private final LazySession connection;
    private final Map<TargetTable, TableWriter> tables = new HashMap<>();
    /** These outlast a failure, which a wrong prediction may have caused. */
    private final Map<TargetTable, NewRowPredictor> predictors = new HashMap<>();

    PostgresWriter(PostgresSettings settings) {
        this.settings = settings;
        this.tableNames = settings.tableNames();
        this.connection = new LazySession(settings);
    }

    @Override
    public void write(List<SinkEvent> events, BiConsumer<SinkEvent, String> rejected) {
        if (settings.mode() == TableMode.MIRROR || events.stream().noneMatch(SinkEvent::forgets)) {
            write(events, TableWriter.Purpose.STORE, rejected);
            return;
        }
        // The rest comes first, since it may have versions that are to be forgotten.
        List<SinkEvent> others =
                events.stream().filter(event -> !event.forgets()).toList();
        if (!others.isEmpty()) {
            write(others, TableWriter.Purpose.STORE, rejected);
        }
        write(events.stream().filter(SinkEvent::forgets).toList(), TableWriter.Purpose.FORGET, rejected);
    }

    @Override
    public void withhold(List<SinkEvent> events) {
        write(events, TableWriter.Purpose.WITHHOLD, (event, reason) -> {});
    }

    @Override
    public boolean needsEveryVersion() {
        return settings.mode() != TableMode.MIRROR;
    }

    private void write(List<SinkEvent> events, TableWriter.Purpose purpose, BiConsumer<SinkEvent, String> rejected) {
        TargetTable target = tableNames.targetOf(events.get(0));
        try {
            TableWriter.Result result = connection.run(target, session -> write(session, target, events, purpose));
            result.rejections().forEach(rejected);
            result.earlier().stream()
                    .collect(groupingBy(event -> target.archive(KeySignatures.of(event.shape()))))
                    .forEach((archive, earlier) -> connection
                            .run(archive, session -> write(session, archive, earlier, purpose))
                            .rejections()
                            .forEach(rejected));
        } catch (TargetUnavailableException e) {
            tables.clear();
            throw e;
        }
    }

    private TableWriter.Result write(
            SqlSession session, TargetTable table, List<SinkEvent> events, TableWriter.Purpose purpose)
            throws SQLException {
        TableWriter known = tables.remove(table);
        TableWriter writer = known != null
                ? known
                : new TableWriter(
                        session, table, settings, predictors.computeIfAbsent(table, unused -> new NewRowPredictor()));
        try {
            TableWriter.Result result = writer.write(events, purpose);
            tables.put(table, writer);
            return result;
        } catch (SQLException e) {
            if (known == null || !new SqlFailure(e).isChangedTable()) {
                throw e;
            }
            session.rollback();
            return write(session, table, events, purpose);
        }
    }

    @Override
    public void close() {
        tables.clear();
        connection.close();
    }
}
