package io.tailrace.oracle;

import com.datastax.oss.driver.api.core.AllNodesFailedException;
import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DriverException;
import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import com.datastax.oss.driver.api.core.config.DriverConfigLoader;
import com.datastax.oss.driver.api.core.cql.ResultSet;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.metadata.NodeState;
import com.datastax.oss.driver.api.core.servererrors.InvalidQueryException;
import io.tailrace.oracle.script.Script;
import io.tailrace.oracle.script.Step.Statement;
import io.tailrace.sandbox.layout.Endpoints;
import io.tailrace.support.clocks.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A session with a sandbox's Cassandra, which writes to and reads from every replica. */
public final class CqlSource implements AutoCloseable {
    private static final Pattern POSITION = Pattern.compile("^line (\\d+):-?\\d+ ");

    /** Cassandra can lose one of two schema changes that cross. */
    private static final Object SCHEMA_LOCK = new Object();

    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    /** What SELECT returned, in the driver's Java types. */
    record Selected(TableContents.Name name, List<TableContents.Column> columns, List<List<@Nullable Object>> rows) {}

    private final CqlSession session;

    public CqlSource(Endpoints endpoints) {
        // On a single node ONE is every replica, and unlike ALL it works whatever replication factor a file asks for.
        String consistency = endpoints.cassandra().size() == 1 ? "ONE" : "ALL";

        DriverConfigLoader settings = DriverConfigLoader.programmaticBuilder()
                .withString(DefaultDriverOption.REQUEST_CONSISTENCY, consistency)
                .withString(DefaultDriverOption.PROTOCOL_VERSION, "V5")
                .withDuration(DefaultDriverOption.REQUEST_TIMEOUT, TIMEOUT)
                .withDuration(DefaultDriverOption.CONNECTION_INIT_QUERY_TIMEOUT, TIMEOUT)
                .withDuration(DefaultDriverOption.CONNECTION_SET_KEYSPACE_TIMEOUT, TIMEOUT)
                .withDuration(DefaultDriverOption.CONTROL_CONNECTION_TIMEOUT, TIMEOUT)
                .withDuration(DefaultDriverOption.RECONNECTION_MAX_DELAY, Duration.ofSeconds(2))
                .withBoolean(DefaultDriverOption.METADATA_SCHEMA_ENABLED, false)
                .withInt(DefaultDriverOption.NETTY_IO_SIZE, 1)
                .withInt(DefaultDriverOption.NETTY_IO_SHUTDOWN_QUIET_PERIOD, 0)
                .withInt(DefaultDriverOption.NETTY_ADMIN_SHUTDOWN_QUIET_PERIOD, 0)
                .build();
        session = CqlSession.builder()
                .addContactPoints(endpoints.cassandra())
                .withLocalDatacenter(Endpoints.DATACENTER)
                .withConfigLoader(settings)
                .build();
    }

    public CqlSession session() {
        return session;
    }

    /** Runs a statement of a script. If Cassandra refuses it, the error names the line in the file. */
    public void execute(Script script, Statement statement) {
        try {
            if (statement.changesSchema()) {
                changeSchema(statement.cql());
            } else {
                session.execute(statement.cql());
            }
        } catch (DriverException e) {
            Throwable cause = e instanceof AllNodesFailedException all
                    ? all.getAllErrors().values().stream()
                            .flatMap(Collection::stream)
                            .findFirst()
                            .orElse(e)
                    : e;
            String message =
                    String.valueOf(cause.getMessage()).replaceAll("\\s+", " ").strip();
            Matcher position = POSITION.matcher(message);
            int within = position.find() ? Math.max(1, Integer.parseInt(position.group(1))) : 1;
            throw Script.error(script.name(), statement.line() + within - 1L, position.replaceFirst(""));
        }
    }

    /** Returns once every node has the change. */
    public void changeSchema(String cql) {
        synchronized (SCHEMA_LOCK) {
            session.execute(cql);
            Deadline deadline = Deadline.after(TIMEOUT);
            while (schemaVersions() > 1) {
                if (deadline.hasPassed()) {
                    throw new IllegalStateException("The nodes do not agree on the schema after: " + cql);
                }
                LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
            }
        }
    }

    /** Asks each node. The driver's own check asks one, which may not have heard of the change at all. */
    private long schemaVersions() {
        SimpleStatement query = SimpleStatement.newInstance("SELECT schema_version FROM system.local");
        return session.getMetadata().getNodes().values().stream()
                .filter(node -> node.getState() == NodeState.UP && node.getOpenConnections() > 0)
                .map(node -> Objects.requireNonNull(
                                session.execute(query.setNode(node)).one())
                        .getUuid(0))
                .distinct()
                .count();
    }

    List<TableContents.Name> capturedTables() {
        List<TableContents.Name> names = new ArrayList<>();
        for (Row row : session.execute("SELECT keyspace_name, table_name, cdc FROM system_schema.tables")) {
            if (row.getBoolean("cdc")) {
                names.add(new TableContents.Name(text(row, "keyspace_name"), text(row, "table_name")));
            }
        }
        return names;
    }

    Selected read(TableContents.Name name) {
        Set<String> keys = new HashSet<>();
        String kinds = "SELECT column_name, kind FROM system_schema.columns WHERE keyspace_name = ? AND table_name = ?";
        for (Row row : session.execute(kinds, name.keyspace(), name.table())) {
            if (Set.of("partition_key", "clustering").contains(text(row, "kind"))) {
                keys.add(text(row, "column_name"));
            }
        }
        Set<String> masked = maskedColumns(name);
        ResultSet result = session.execute("SELECT * FROM " + quoted(name.keyspace()) + "." + quoted(name.table()));
        List<TableContents.Column> columns = new ArrayList<>();
        result.getColumnDefinitions().forEach(column -> {
            String columnName = column.getName().asInternal();
            columns.add(new TableContents.Column(columnName, column.getType(), keys.contains(columnName)));
        });
        List<List<@Nullable Object>> rows = new ArrayList<>();
        for (Row row : result) {
            List<@Nullable Object> values = new ArrayList<>();
            for (int i = 0; i < columns.size(); i++) {
                // The driver would turn a missing collection into an empty one.
                values.add(row.isNull(i) || masked.contains(columns.get(i).name()) ? null : row.getObject(i));
            }
            rows.add(values);
        }
        return new Selected(name, columns, rows);
    }

    /** Agents leave them out, so a sink must hold nothing for them. */
    private Set<String> maskedColumns(TableContents.Name name) {
        Set<String> masked = new HashSet<>();
        String masks = "SELECT column_name FROM system_schema.column_masks WHERE keyspace_name = ? AND table_name = ?";
        try {
            session.execute(masks, name.keyspace(), name.table()).forEach(row -> masked.add(text(row, "column_name")));
        } catch (InvalidQueryException beforeCassandra5) {
            return Set.of();
        }
        return masked;
    }

    private static String text(Row row, String column) {
        return Objects.requireNonNull(row.getString(column));
    }

    private static String quoted(String name) {
        return CqlIdentifier.fromInternal(name).asCql(false);
    }

    @Override
    public void close() {
        session.close();
    }
}
