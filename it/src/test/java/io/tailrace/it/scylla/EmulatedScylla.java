package io.tailrace.it.scylla;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.BatchStatement;
import com.datastax.oss.driver.api.core.cql.BatchStatementBuilder;
import com.datastax.oss.driver.api.core.cql.BatchType;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.Column;
import io.tailrace.oracle.CqlSource;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Cassandra, with log and metadata tables in ScyllaDB's layout that {@link LogModel} fills. */
public final class EmulatedScylla extends Database {
    /** Cassandra lets nobody make tables in its system keyspaces. */
    private static final String METADATA = VNODES;

    /** ScyllaDB announces a set of streams before it takes over. */
    private static final long NOTICE_MILLIS = 200;

    private final CqlSource source;
    private final ScyllaPaging paging = new ScyllaPaging();
    private final CqlRelay relay;
    private final Random random = new Random(1);
    private final NavigableMap<Long, List<ByteBuffer>> generations = new TreeMap<>();
    private final Map<TableName, NavigableMap<Long, List<ByteBuffer>>> tablets = new HashMap<>();
    private final Set<TableName> withLog = new HashSet<>();
    /** The tables with CDC, and the TTLs of their logs. */
    private final Map<TableName, String> enabled = new HashMap<>();

    private int alterations;

    public EmulatedScylla(CqlSource source, List<InetSocketAddress> nodes) {
        this.source = source;
        this.relay = new CqlRelay(nodes.get(0), paging::exchange);
        for (String keyspace : List.of(VNODES, TABLETS)) {
            changeSchema("CREATE KEYSPACE " + keyspace
                    + " WITH replication = {'class': 'SimpleStrategy', 'replication_factor': " + nodes.size() + "}");
            changeSchema("CREATE TYPE " + keyspace + "." + Tables.USER_TYPE + " (a int, b int, c int)");
        }
        Stream.of(
                        "tables (keyspace_name text, table_name text, default_time_to_live int, extensions frozen<map<text, blob>>, PRIMARY KEY (keyspace_name, table_name))",
                        "scylla_tables (keyspace_name text, table_name text, tablets frozen<map<text, text>>, PRIMARY KEY (keyspace_name, table_name))",
                        "truncated (table_uuid uuid, shard int, truncated_at timestamp STATIC, PRIMARY KEY (table_uuid, shard))",
                        "scylla_keyspaces (keyspace_name text PRIMARY KEY, initial_tablets int)",
                        "cdc_generation_timestamps (key text, time timestamp, expired timestamp, PRIMARY KEY (key, time)) WITH CLUSTERING ORDER BY (time DESC)",
                        "cdc_streams_descriptions_v2 (time timestamp, range_end bigint, streams frozen<set<blob>>, PRIMARY KEY (time, range_end))",
                        "cdc_timestamps (keyspace_name text, table_name text, timestamp timestamp, PRIMARY KEY ((keyspace_name, table_name), timestamp)) WITH CLUSTERING ORDER BY (timestamp DESC)",
                        "cdc_streams (keyspace_name text, table_name text, timestamp timestamp, stream_state tinyint, stream_id blob, PRIMARY KEY ((keyspace_name, table_name), timestamp, stream_state, stream_id))")
                .forEach(table -> changeSchema("CREATE TABLE " + METADATA + "." + table));
        insert("scylla_keyspaces (keyspace_name, initial_tablets)", TABLETS, 0);
        addGeneration(System.currentTimeMillis() - Duration.ofDays(30).toMillis(), 1);
    }

    @Override
    public CqlSession session() {
        return source.session();
    }

    @Override
    public Map<String, String> settings() {
        return Map.of("scylla.cluster.ip.addresses", relay.address(), "scylla.metadata.keyspace", METADATA);
    }

    @Override
    public void changeSchema(String cql) {
        source.changeSchema(cql);
    }

    public ScyllaPaging paging() {
        return paging;
    }

    @Override
    public LogModel create(TableDefinition table) {
        insert(
                "tables (keyspace_name, table_name, default_time_to_live)",
                table.name().keyspace(),
                table.name().table(),
                0);
        return super.create(table);
    }

    /** The log is left as it is, and each shard makes a record. */
    @Override
    public void truncate(TableName table) {
        Instant time = Instant.now();
        super.truncate(table);
        UUID id = session()
                .execute(
                        "SELECT id FROM system_schema.tables WHERE keyspace_name = ? AND table_name = ?",
                        table.keyspace(),
                        table.table())
                .one()
                .getUuid(0);
        for (int shard = 0; shard < 2; shard++) {
            insert("truncated (table_uuid, shard, truncated_at)", id, shard, time);
        }
    }

    @Override
    public void setCdc(TableDefinition table, Map<String, String> options) {
        TableName name = table.name();
        // Any ALTER writes the table's row in the schema anew. The connector does not see this comment.
        changeSchema("ALTER TABLE " + name + " WITH comment = '" + ++alterations + "'");
        if (withLog.add(name)) {
            changeSchema(Tables.createLog(table));
        }
        if (name.keyspace().equals(TABLETS) && !tablets.containsKey(name)) {
            addTablets(name, System.currentTimeMillis() - Duration.ofHours(1).toMillis(), 2);
        }
        Map<String, String> all = new TreeMap<>(options == null ? Map.of() : options);
        all.put("enabled", String.valueOf(options != null));
        ByteBuffer extension =
                ByteBuffer.allocate(256).order(ByteOrder.LITTLE_ENDIAN).putInt(all.size());
        all.forEach((option, value) -> extension
                .putInt(option.length())
                .put(option.getBytes(UTF_8))
                .putInt(value.length())
                .put(value.getBytes(UTF_8)));
        insert(
                "tables (keyspace_name, table_name, default_time_to_live, extensions)",
                name.keyspace(),
                name.table(),
                0,
                Map.of("cdc", extension.flip()));
        if (options == null) {
            enabled.remove(name);
        } else {
            enabled.put(name, options.getOrDefault("ttl", "86400"));
        }
    }

    @Override
    public void drop(TableName table) {
        super.drop(table);
        changeSchema("DROP TABLE " + table + "_scylla_cdc_log");
        withLog.remove(table);
        enabled.remove(table);
        session()
                .execute(
                        "DELETE FROM " + METADATA + ".tables WHERE keyspace_name = ? AND table_name = ?",
                        table.keyspace(),
                        table.table());
    }

    @Override
    void addColumn(TableName table, Column column) {
        super.addColumn(table, column);
        changeSchema("ALTER TABLE " + table + "_scylla_cdc_log ADD (" + Tables.logColumns(column) + ")");
    }

    @Override
    void dropColumn(TableName table, Column column) {
        changeSchema("ALTER TABLE " + table + "_scylla_cdc_log DROP (" + column.name() + ", \"cdc$deleted_"
                + column.name() + "\")");
        super.dropColumn(table, column);
    }

    @Override
    public void switchStreams(TableName table) {
        long start = System.currentTimeMillis() + NOTICE_MILLIS;
        if (table.keyspace().equals(TABLETS)) {
            addTablets(
                    table, start, 2 * tablets.get(table).lastEntry().getValue().size());
        } else {
            // The first vnode gets more streams than one query may ask for.
            addGeneration(start, 120);
        }
        await().until(() -> System.currentTimeMillis() > start);
    }

    private void addGeneration(long start, int firstShards) {
        List<ByteBuffer> all = new ArrayList<>();
        for (int vnode = 0; vnode < 3; vnode++) {
            long end = lastToken(vnode, 3);
            int index = vnode;
            List<ByteBuffer> streams = IntStream.range(0, vnode == 0 ? firstShards : 2)
                    .mapToObj(shard -> stream(end - shard, index))
                    .sorted()
                    .toList();
            insert("cdc_streams_descriptions_v2 (time, range_end, streams)", Instant.ofEpochMilli(start), end, streams);
            all.addAll(streams);
        }
        // Writes go to both ends of the list.
        generations.put(
                start,
                Stream.concat(all.stream().limit(2), all.stream().skip(Math.max(2, all.size() - 6)))
                        .toList());
        insert("cdc_generation_timestamps (key, time)", "timestamps", Instant.ofEpochMilli(start));
    }

    private void addTablets(TableName table, long start, int count) {
        NavigableMap<Long, List<ByteBuffer>> sets = tablets.computeIfAbsent(table, unused -> new TreeMap<>());
        List<ByteBuffer> opened = IntStream.range(0, count)
                .mapToObj(tablet -> stream(lastToken(tablet, count), 0))
                .toList();
        List<List<ByteBuffer>> byState =
                List.of(opened, sets.isEmpty() ? List.of() : sets.lastEntry().getValue(), opened);
        for (int state = 0; state < byState.size(); state++) {
            for (ByteBuffer stream : byState.get(state)) {
                insert(
                        "cdc_streams (keyspace_name, table_name, timestamp, stream_state, stream_id)",
                        table.keyspace(),
                        table.table(),
                        Instant.ofEpochMilli(start),
                        (byte) state,
                        stream);
            }
        }
        sets.put(start, opened);
        insert(
                "cdc_timestamps (keyspace_name, table_name, timestamp)",
                table.keyspace(),
                table.table(),
                Instant.ofEpochMilli(start));
    }

    private static long lastToken(int index, int count) {
        return Long.MIN_VALUE + Long.divideUnsigned(-1L, count) * (index + 1);
    }

    /** A token, random bits, the vnode's index, and version 1. */
    private ByteBuffer stream(long token, int vnode) {
        return ByteBuffer.allocate(16)
                .putLong(token)
                .putLong(random.nextLong() << 26 | (long) vnode << 4 | 1)
                .flip();
    }

    @Override
    void log(LogModel model, Statement statement, long timestamp) {
        List<LogModel.Logged> rows = model.log(List.of(statement), timestamp);
        if (enabled.containsKey(model.table().name()) && !rows.isEmpty()) {
            write(model.table().name(), rows);
        }
    }

    /** Puts the rows of one write into a log, all at once. */
    public void write(TableName table, List<LogModel.Logged> rows) {
        NavigableMap<Long, List<ByteBuffer>> sets = tablets.getOrDefault(table, generations);
        int partition = (Integer) rows.get(0).columns().get("pk");
        BatchStatementBuilder batch = BatchStatement.builder(BatchType.UNLOGGED);
        for (Map<String, Object> row : LogModel.complete(
                rows,
                timestamp -> {
                    List<ByteBuffer> streams = sets.floorEntry(timestamp / 1000).getValue();
                    return streams.get(partition % streams.size());
                },
                random)) {
            String columns = row.keySet().stream().collect(Collectors.joining("\", \"", " (\"", "\")"));
            SimpleStatement insert =
                    insertion(table + "_scylla_cdc_log" + columns, row.values().toArray());
            batch.addStatement(insert.setQuery(insert.getQuery() + " USING TTL " + enabled.get(table)));
        }
        session().execute(batch.build());
    }

    @Override
    public void close() {
        relay.close();
    }

    private void insert(String target, Object... values) {
        session().execute(insertion(METADATA + "." + target, values));
    }

    private static SimpleStatement insertion(String target, Object... values) {
        return SimpleStatement.newInstance(
                "INSERT INTO " + target + " VALUES (" + String.join(", ", Collections.nCopies(values.length, "?"))
                        + ")",
                Stream.of(values).map(Values::bytes).toArray());
    }
}
