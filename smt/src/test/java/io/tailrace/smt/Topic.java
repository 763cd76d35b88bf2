package io.tailrace.smt;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpServer;
import io.tailrace.avro.AvroConverter;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Change;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.CqlTypeParser;
import io.tailrace.events.Cause;
import io.tailrace.events.ChangeWriter;
import io.tailrace.events.EncodedRecord;
import io.tailrace.events.Origin;
import io.tailrace.events.RowEvent;
import io.tailrace.events.RowImage;
import io.tailrace.events.RowWriter;
import io.tailrace.registry.SchemaRegistry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.avro.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.sink.SinkRecord;

/** The records of a table's topics as a sink's transform gets them: from the real writers, through the converter. */
final class Topic implements SchemaRegistry, AutoCloseable {
    static final String ROWS = "cdc-rows.shop.orders";
    static final String CHANGES = "cdc.shop.orders";

    final TableDefinition table;
    final List<SinkRecord> records = new ArrayList<>();

    final List<TableDefinition> definitions = new ArrayList<>();

    private final List<Schema> schemas = new CopyOnWriteArrayList<>();
    private final AvroConverter converter = new AvroConverter();
    private final HttpServer server;
    private long version = 1_800_000_000_000_000L;

    /** Each column is a name, a type and, unless it is regular, a kind. */
    Topic(String... columns) {
        List<Column> parsed = new ArrayList<>();
        for (String column : columns) {
            String[] words = column.split(" ", -1);
            Column.Kind kind = words.length > 2 ? Column.Kind.valueOf(words[2]) : Column.Kind.REGULAR;
            boolean isKey = kind == Column.Kind.PARTITION_KEY || kind == Column.Kind.CLUSTERING;
            parsed.add(new Column(words[0], CqlTypeParser.parse(words[1], Map.of()), kind, isKey ? 0 : -1, false, 1));
        }
        table = new TableDefinition(new TableName("shop", "orders"), new UUID(0, 1), parsed, List.of(), Set.of(), 0, 1);
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.createContext("/schemas/ids/", exchange -> {
            int id = Integer.parseInt(exchange.getRequestURI().getPath().replaceAll("\\D", ""));
            exchange.sendResponseHeaders(200, 0);
            new ObjectMapper()
                    .writeValue(
                            exchange.getResponseBody(),
                            Map.of("schema", schema(id).toString()));
        });
        server.start();
        converter.configure(
                Map.of(
                        "schema.registry.url",
                        "http://127.0.0.1:" + server.getAddress().getPort()),
                false);
    }

    /** Order 1 is made, changed and deleted; order 2, which has no region, is made and expires. Seven records. */
    static List<SinkRecord> orders() {
        try (Topic topic = new Topic("id int PARTITION_KEY", "item text", "region text")) {
            topic.row(null, image(1, "tea", "north"), Cause.WRITE);
            topic.row(image(1, "tea", "north"), image(1, "jam", "south"), Cause.WRITE);
            topic.row(image(1, "jam", "south"), null, Cause.WRITE);
            topic.row(null, image(2, "oil", null), Cause.WRITE);
            topic.row(image(2, "oil", null), null, Cause.TTL);
            return topic.records;
        }
    }

    static PartitionKey key(int id) {
        return PartitionKey.of(List.of(ByteString.ofInt(id)));
    }

    static RowImage image(int id, String item, String region) {
        Map<String, ByteString> values = new HashMap<>(Map.of("item", ByteString.utf8(item)));
        if (region != null) {
            values.put("region", ByteString.utf8(region));
        }
        return new RowImage(key(id), List.of(), values);
    }

    void row(RowImage before, RowImage after, Cause cause) {
        row(table, before, after, cause);
    }

    void row(TableDefinition table, RowImage before, RowImage after, Cause cause) {
        definitions.add(table);
        version++;
        EncodedRecord event = new RowWriter(this, "cdc", ROWS, table)
                .write(new RowEvent(before, after, cause, 5_000 + 1_000 * (version % 10)), version, 70);
        add(ROWS, event.key(), event.value()).headers().addLong("row_version", version);
        if (after == null) {
            add(ROWS, event.key(), null)
                    .headers()
                    .addLong("row_version", version)
                    .addBytes("cause", cause.label().getBytes(UTF_8));
        }
    }

    SinkRecord change(Change change) {
        EncodedRecord event =
                new ChangeWriter(this, "cdc", CHANGES, table).write(change, new Origin("c", "n", "f", 0, 1, false), 70);
        return add(CHANGES, event.key(), event.value());
    }

    private SinkRecord add(String topic, byte[] keyBytes, byte[] valueBytes) {
        SchemaAndValue key = converter.toConnectData(topic, keyBytes);
        SchemaAndValue value = converter.toConnectData(topic, valueBytes);
        records.add(new SinkRecord(topic, 0, key.schema(), key.value(), value.schema(), value.value(), records.size()));
        return records.get(records.size() - 1);
    }

    @Override
    public int register(String subject, Schema schema) {
        if (!schemas.contains(schema)) {
            schemas.add(schema);
        }
        return schemas.indexOf(schema);
    }

    @Override
    public Schema schema(int id) {
        return schemas.get(id);
    }

    @Override
    public List<Integer> versions(String subject) {
        return List.of();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
