package io.tailrace.sink.postgres;

import static java.util.stream.Collectors.groupingBy;

import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.SourceTable;
import io.tailrace.sink.common.spi.TargetUnavailableException;
import io.tailrace.sink.common.spi.TargetWriter;
import io.tailrace.sink.common.write.NewRowPredictor;
import io.tailrace.sink.postgres.catalog.KeyForm;
import io.tailrace.sink.postgres.jdbc.LazySession;
import io.tailrace.sink.postgres.jdbc.SqlFailure;
import io.tailrace.sink.postgres.jdbc.SqlSession;
import io.tailrace.sink.postgres.settings.PostgresSettings;
import io.tailrace.sink.postgres.settings.TableMode;
import io.tailrace.sink.postgres.settings.TargetTable;
import io.tailrace.sink.postgres.write.TableWriter;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** Owns a task's connection for rows. After a failure it forgets what it knew of the tables concerned. */
final class PostgresWriter implements TargetWriter {
    private final PostgresSettings settings;
    private final TargetTable.Format tableNames;
    private final LazySession link;
    private final Map<TargetTable, TableWriter> tables = new HashMap<>();
    /** These outlast a failure, which a bet may have caused. */
    private final Map<TargetTable, NewRowPredictor> bets = new HashMap<>();

    PostgresWriter(PostgresSettings settings) {
        this.settings = settings;
        this.tableNames = settings.tableNames();
        this.link = new LazySession(settings);
    }

    @Override
    public void write(SourceTable table, List<SinkEvent> events, BiConsumer<SinkEvent, String> rejected) {
        write(events, false).forEach(rejection -> rejected.accept(rejection.event(), rejection.reason()));
    }

    @Override
    public void withhold(SourceTable table, List<SinkEvent> events) {
        var unused = write(events, true);
    }

    @Override
    public boolean needsEveryVersion() {
        return settings.mode() != TableMode.MIRROR;
    }

    private List<TableWriter.Rejection> write(List<SinkEvent> events, boolean withholds) {
        TargetTable target = tableNames.targetOf(events.get(0));
        TableWriter.Result result = write(target, events, withholds);
        List<TableWriter.Rejection> rejections = new ArrayList<>(result.rejections());
        result.earlier().stream()
                .collect(groupingBy(event -> KeyForm.signatureOf(event.shape())))
                .forEach((signature, earlier) -> rejections.addAll(
                        write(target.archive(signature), earlier, withholds).rejections()));
        return rejections;
    }

    private TableWriter.Result write(TargetTable table, List<SinkEvent> events, boolean withholds) {
        try {
            return link.run(table, session -> write(session, table, events, withholds));
        } catch (TargetUnavailableException e) {
            tables.clear();
            throw e;
        }
    }

    private TableWriter.Result write(SqlSession session, TargetTable table, List<SinkEvent> events, boolean withholds)
            throws SQLException {
        TableWriter known = tables.remove(table);
        TableWriter writer = known != null
                ? known
                : new TableWriter(
                        session, table, settings, bets.computeIfAbsent(table, unused -> new NewRowPredictor()));
        try {
            TableWriter.Result result = writer.write(events, withholds);
            tables.put(table, writer);
            return result;
        } catch (SQLException e) {
            if (known == null || !new SqlFailure(e).isChangedTable()) {
                throw e;
            }
            session.rollback();
            return write(session, table, events, withholds);
        }
    }

    @Override
    public void close() {
        tables.clear();
        link.close();
    }
}
