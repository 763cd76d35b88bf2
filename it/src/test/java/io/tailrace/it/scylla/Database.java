package io.tailrace.it.scylla;

import com.datastax.oss.driver.api.core.CqlSession;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.Column;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** ScyllaDB, or what stands in for it. Every statement is run on its table, whose SELECT is the oracle. */
public abstract class Database implements AutoCloseable {
    /** Keyspaces of both kinds. */
    public static final String VNODES = "scylla_vnodes";

    public static final String TABLETS = "scylla_tablets";

    private long lastTimestamp;

    public abstract CqlSession session();

    /** What the connector needs to find it. */
    public abstract Map<String, String> settings();

    public abstract void changeSchema(String cql);

    /** Null switches CDC off. */
    public abstract void setCdc(TableDefinition table, Map<String, String> options);

    /** Has later writes go to new streams: a new generation, or a split of the tablets. */
    public abstract void switchStreams(TableName table);

    abstract void log(LogModel model, Statement statement, long timestamp);

    public LogModel create(TableDefinition table) {
        changeSchema(Tables.create(table));
        return new LogModel(table);
    }

    public void truncate(TableName table) {
        session().execute("TRUNCATE " + table);
    }

    public void drop(TableName table) {
        changeSchema("DROP TABLE " + table);
    }

    /** Adds and drops columns until the table is as defined. */
    public void alter(LogModel model, TableDefinition next) {
        List<Column> before = model.table().columns();
        before.stream()
                .filter(column -> !next.columns().contains(column))
                .forEach(column -> dropColumn(next.name(), column));
        next.columns().stream()
                .filter(column -> !before.contains(column))
                .forEach(column -> addColumn(next.name(), column));
        model.redefine(next);
    }

    void addColumn(TableName table, Column column) {
        changeSchema("ALTER TABLE " + table + " ADD " + column.name() + " "
                + column.type().toCql());
    }

    void dropColumn(TableName table, Column column) {
        changeSchema("ALTER TABLE " + table + " DROP " + column.name());
    }

    public void run(LogModel model, Statement statement) {
        run(model, statement, Duration.ZERO);
    }

    /** With a timestamp from this long ago. No two are equal or next to each other. */
    public void run(LogModel model, Statement statement, Duration age) {
        lastTimestamp = Math.max(lastTimestamp + 10, System.currentTimeMillis() * 1000);
        long timestamp = lastTimestamp - (age.isZero() ? 0 : age.toMillis() * 1000 + 5);
        session().execute(statement.toCql(model.table().name(), timestamp));
        log(model, statement, timestamp);
    }

    @Override
    public void close() {}
}
