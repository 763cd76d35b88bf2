package io.tailrace.bench.lake;

import io.tailrace.bench.rig.Rig;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** The settings of the two sinks that write orders to Iceberg. */
public final class LakeSinks {
    static final String OURS = "io.tailrace.sink.iceberg.IcebergSinkConnector";

    private LakeSinks() {}

    static Map<String, String> ours(Lake lake) {
        return Map.of(
                "connector.class",
                OURS,
                "connection.url",
                "file://" + lake.warehouse(),
                "index.dir",
                lake.folder().resolve("index").toString());
    }

    public static Map<String, String> ours(Rig rig, Lake lake, Duration commits) {
        Map<String, String> settings = shared(rig);
        settings.putAll(ours(lake));
        settings.put("commit.interval.ms", String.valueOf(commits.toMillis()));
        return settings;
    }

    /** Iceberg's own sink, which appends each event's {@code after}. */
    public static Map<String, String> apache(Rig rig, Lake lake, Duration commits) throws Exception {
        String control = rig.newName("control");
        rig.kafka().create(control, Map.of());
        Map<String, String> settings = shared(rig);
        settings.put("connector.class", "org.apache.iceberg.connect.IcebergSinkConnector");
        settings.put("iceberg.catalog.type", "hadoop");
        settings.put("iceberg.catalog.warehouse", "file://" + lake.warehouse());
        // Hadoop would write a file of checksums beside each file.
        settings.put("iceberg.hadoop.fs.file.impl", "org.apache.hadoop.fs.RawLocalFileSystem");
        settings.put("iceberg.tables", OrderEvents.TABLE.keyspace() + "." + OrderEvents.TABLE.table());
        settings.put("iceberg.tables.auto-create-enabled", "true");
        settings.put("iceberg.control.topic", control);
        settings.put("iceberg.control.commit.interval-ms", String.valueOf(commits.toMillis()));
        settings.put("iceberg.kafka.bootstrap.servers", rig.endpoints().kafka());
        // The cheapest way to the row, since it copies nothing.
        settings.put("transforms", "row");
        settings.put("transforms.row.type", "org.apache.kafka.connect.transforms.ExtractField$Value");
        settings.put("transforms.row.field", "after");
        return settings;
    }

    private static Map<String, String> shared(Rig rig) {
        Map<String, String> settings = new HashMap<>();
        for (String converter : new String[] {"key.converter", "value.converter"}) {
            settings.put(converter, "io.tailrace.avro.AvroConverter");
            settings.put(converter + ".schema.registry.url", rig.endpoints().registry());
        }
        settings.put("header.converter", "org.apache.kafka.connect.storage.StringConverter");
        settings.put("consumer.override.isolation.level", "read_committed");
        settings.put("consumer.override.max.poll.records", "2000");
        return settings;
    }
}
