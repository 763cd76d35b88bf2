package io.tailrace.verifier.trace;

import com.datastax.oss.driver.api.core.AllNodesFailedException;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DriverException;
import com.datastax.oss.driver.api.core.DriverTimeoutException;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.servererrors.InvalidQueryException;
import com.datastax.oss.driver.api.core.servererrors.QueryExecutionException;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.cql.Throttle;
import io.tailrace.events.RowImage;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.errors.TailraceException;
import io.tailrace.support.errors.UnavailableException;
import io.tailrace.verifier.source.SourceRows;
import io.tailrace.verifier.trace.RowTrace.Copy;
import io.tailrace.verifier.trace.RowTrace.State;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads one row from every replica or, while one is down, from any. */
public final class RowInSource implements AutoCloseable {
    private static final String NAME = "Cassandra";

    private final TableDefinition table;
    private final RowImage key;
    private @Nullable CqlSession session;
    private @Nullable SourceRows rows;
    private Optional<RowImage> row = Optional.empty();
    private String note = "";

    /** A failure shows in {@link #copy}. */
    public RowInSource(Supplier<CqlSession> sessions, TableDefinition table, RowImage key) {
        this.table = table;
        this.key = key;
        try {
            CqlSession open = sessions.get();
            session = open;
            try {
                read(open, "ALL");
            } catch (QueryExecutionException | AllNodesFailedException | DriverTimeoutException e) {
                read(open, "ONE");
                note = "Not every replica answered, so this is one replica's row.";
            }
        } catch (DriverException e) {
            note = "It did not return the row (" + e.getMessage() + "). Check the nodes and this user's permissions.";
        } catch (TailraceException e) {
            note = String.valueOf(e.getMessage());
        }
    }

    private void read(CqlSession open, String consistency) {
        SourceRows source = new SourceRows(open, table, consistency, new Throttle(Integer.MAX_VALUE));
        row = source.lookUp(List.of(key)).get(0);
        rows = source;
    }

    /** @throws SetupException if a column has been masked since the agents last announced the table */
    public void requireKnownMasks() {
        if (session == null || !isKnown()) {
            return;
        }
        List<Row> masks;
        try {
            masks = session.execute(
                            "SELECT column_name, WRITETIME(function_name) FROM system_schema.column_masks WHERE keyspace_name = ? AND table_name = ?",
                            table.name().keyspace(),
                            table.name().table())
                    .all();
        } catch (InvalidQueryException hasNoMasks) {
            return;
        } catch (DriverException e) {
            throw new UnavailableException("Cassandra does not tell which columns are masked. Try again.", e);
        }
        if (masks.stream()
                .anyMatch(mask ->
                        mask.getLong(1) > table.definedAt() && !table.excluded().contains(mask.getString(0)))) {
            throw new SetupException(
                    table.name() + " has a mask that no agent has seen yet. Start the agents, and try again.");
        }
    }

    public boolean isKnown() {
        return rows != null;
    }

    public Optional<RowImage> row() {
        return row;
    }

    /** Reads it again. */
    public boolean hasChanged() {
        try {
            return rows != null && !rows.lookUp(List.of(key)).get(0).equals(row);
        } catch (DriverException e) {
            return false;
        }
    }

    public Copy copy(RowValues values) {
        return isKnown()
                ? new Copy(NAME, State.REFERENCE, row.map(values::of).orElse(null), List.of(), note)
                : Copy.unknown(NAME, note);
    }

    /** The driver's threads take seconds to end, which nobody needs to wait for. */
    @Override
    public void close() {
        if (session != null) {
            var unused = session.closeAsync();
        }
    }
}
