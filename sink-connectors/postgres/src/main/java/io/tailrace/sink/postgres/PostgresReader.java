package io.tailrace.sink.postgres;

import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.spi.RowComparison;
import io.tailrace.sink.common.spi.TargetReader;
import io.tailrace.sink.common.spi.TargetUnavailableException;
import io.tailrace.sink.postgres.catalog.BlockRange;
import io.tailrace.sink.postgres.catalog.LayoutCatalog;
import io.tailrace.sink.postgres.catalog.PreparedTable;
import io.tailrace.sink.postgres.jdbc.LazySession;
import io.tailrace.sink.postgres.jdbc.SqlFailure;
import io.tailrace.sink.postgres.jdbc.SqlSession;
import io.tailrace.sink.postgres.read.RowAddresses;
import io.tailrace.sink.postgres.read.TableReader;
import io.tailrace.sink.postgres.settings.PostgresSettings;
import io.tailrace.sink.postgres.settings.TargetTable;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Reads the sink's tables in short read-only transactions, so that it never holds up a change to one. */
public final class PostgresReader implements TargetReader {
    private interface Query<T> {
        T run(TableReader table) throws SQLException;
    }

    private final PostgresSettings settings;
    private final LazySession connection;

    /** @param settings of the connector */
    public PostgresReader(Map<String, String> settings) {
        this.settings = new PostgresSettings(settings);
        this.connection = new LazySession(this.settings);
    }

    @Override
    public List<RowComparison> compare(List<SinkEvent> events) {
        List<RowComparison> nothing = Collections.nCopies(events.size(), RowComparison.NOTHING);
        return read(events.get(0), table -> table.compare(events), nothing);
    }

    @Override
    public Map<String, String> values(SinkEvent event) {
        return read(event, table -> table.values(event), Map.of());
    }

    @Override
    public void scan(SinkEvent example, Consumer<List<String>> addresses) {
        for (BlockRange blocks : read(example, TableReader::blocks, List.<BlockRange>of())) {
            addresses.accept(read(example, table -> table.addresses(blocks), List.of()));
        }
    }

    @Override
    public Optional<List<@Nullable String>> keyAt(SinkEvent example, String address) {
        return Optional.of(RowAddresses.keyParts(example.key().schema(), address));
    }

    /** Rows are found by their values, and not by a spelling of them. */
    @Override
    public boolean reaches(SinkEvent event, String address) {
        return true;
    }

    private <T> T read(SinkEvent example, Query<T> query, T withoutTable) {
        TargetTable target = settings.tableNames().targetOf(example);
        SqlSession open = connection.get();
        try {
            open.beginReading();
            PreparedTable stored = new LayoutCatalog(open, target).peek();
            T result = stored == null ? withoutTable : query.run(new TableReader(open, stored, settings));
            open.rollback();
            return result;
        } catch (SQLException e) {
            close();
            SqlFailure failure = new SqlFailure(e);
            String problem = "Cannot read " + target.quoted() + " at " + settings.address() + " (" + failure
                    + "). Check the server, and that the role may read the schema's tables.";
            throw failure.isAboutTheServer() ? new TargetUnavailableException(problem) : new ConnectException(problem);
        }
    }

    @Override
    public void close() {
        connection.close();
    }
}
