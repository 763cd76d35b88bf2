package io.tailrace.events;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Cell;
import io.tailrace.core.merge.Change;
import io.tailrace.core.merge.Deletion;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.merge.Row;
import io.tailrace.core.tables.DroppedColumn;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.CqlType;
import io.tailrace.core.types.NativeType;
import io.tailrace.core.types.ValueParts;
import io.tailrace.events.encoding.EventSchemas;
import io.tailrace.events.encoding.InetText;
import io.tailrace.events.encoding.SchemaParts;
import java.io.IOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.junit.jupiter.api.Test;

class ChangeEventsTest {
    private static final Origin ORIGIN = new Origin("cluster", "node", "CommitLog-7-1.log", 40, 1, true);

    @Property(seed = "1", tries = 300)
    void changeEventsAreLosslessAndAreWhatTheirSchemaSays(@ForAll long seed) throws IOException {
        RandomChanges changes = new RandomChanges(seed);
        MemoryRegistry registry = new MemoryRegistry();
        ChangeWriter writer = new ChangeWriter(registry, "my-cdc", "my-cdc.1ks.T", changes.table);
        ChangeReader reader = new ChangeReader(registry);
        for (int i = 0; i < 5; i++) {
            Change change = changes.change();
            EncodedRecord event = writer.write(change, ORIGIN, 123);
            assertThat(reader.read(event.value())).isEqualTo(new ChangeEvent(changes.table, change, 1, true, 123));
            assertThat(registry.read(event.value()).get("ts_ms")).isEqualTo(123L);
            assertThat(registry.read(event.key()).getSchema().getFields()).hasSameSizeAs(changes.table.primaryKey());
        }
    }

    @Property(seed = "3", tries = 200)
    void contentIsEqualExactlyWhenTheChangeAndItsGenerationAre(@ForAll long seed) throws NoSuchAlgorithmException {
        RandomChanges changes = new RandomChanges(seed);
        MemoryRegistry registry = new MemoryRegistry();
        ChangeWriter writer = new ChangeWriter(registry, "cdc", "cdc.k.t", changes.table);
        ChangeReader reader = new ChangeReader(registry);
        Map<String, List<Object>> byDigest = new HashMap<>();
        Set<List<Object>> distinct = new HashSet<>();
        MessageDigest digest = MessageDigest.getInstance("SHA-256");

        for (int i = 0; i < 5; i++) {
            Change change = changes.change();
            for (Origin origin : List.of(
                    ORIGIN,
                    new Origin("cluster", "another node", "snapshot", 1L << 40, 1, false),
                    new Origin("cluster", "node", "CommitLog-7-1.log", 40, 2, true))) {
                reader.content(writer.write(change, origin, origin.position()).value())
                        .feed(digest);
                List<Object> meaning = List.of(change, origin.generation());
                distinct.add(meaning);
                assertThat(byDigest.computeIfAbsent(Arrays.toString(digest.digest()), unused -> meaning))
                        .isEqualTo(meaning);
            }
        }

        assertThat(byDigest).hasSameSizeAs(distinct);
    }

    @Property(seed = "2", tries = 100)
    void excludedColumnsArriveConcealed(@ForAll long seed) {
        RandomChanges changes = new RandomChanges(seed);
        TableDefinition table = changes.table.excluding(changes.table.columns().stream()
                .filter(column -> !column.isKey())
                .skip(1)
                .map(Column::name)
                .collect(Collectors.toSet()));
        MemoryRegistry registry = new MemoryRegistry();
        if (changes.change() instanceof Change.RowChange write) {
            byte[] value = new ChangeWriter(registry, "cdc", "cdc.k.t", table)
                    .write(write, ORIGIN, 0)
                    .value();
            assertThat(new ChangeReader(registry).read(value).change())
                    .isEqualTo(new Change.RowChange(
                            write.key(),
                            write.clustering(),
                            table.conceal(write.row()),
                            table.conceal(write.statics())));
        }
    }

    @Test
    void aScalarColumnHasDebeziumsShape() throws IOException {
        MemoryRegistry registry = new MemoryRegistry();
        TableDefinition table = table(
                List.of(),
                key("id", NativeType.INT),
                regular("ip", NativeType.INET, 1),
                regular("other", NativeType.INT, 1));
        Row row = new Row(
                null, Deletion.NONE, Map.of("ip", new Cell(5000, 10, 77, InetText.parse("2001:db8:0:0:1:0:0:0"))));
        Change change = new Change.RowChange(PartitionKey.of(List.of(ByteString.ofInt(1))), List.of(), row, Row.EMPTY);
        GenericRecord event = registry.read(new ChangeWriter(registry, "cdc", "cdc.k.t", table)
                .write(change, ORIGIN, 0)
                .value());
        GenericRecord after = (GenericRecord) event.get("after");
        assertThat(event.get("op")).hasToString("u");
        assertThat(after.get("other")).isNull();
        assertThat(after.get("ip"))
                .hasToString(
                        "{\"value\": \"2001:db8:0:0:1::\", \"deletion_ts\": 77000000, \"set\": true, \"timestamp\": 5000, \"ttl\": 10, \"raw\": null}");
    }

    @Test
    void aColumnMayComeBackWithAnotherTypeAlthoughTheRegistryNeverSawItGo() {
        MemoryRegistry registry = new MemoryRegistry();
        new RowWriter(
                registry, "cdc", "t", table(List.of(), key("id", NativeType.INT), regular("c", NativeType.INT, 1)));
        new RowWriter(
                registry,
                "cdc",
                "t",
                table(
                        List.of(new DroppedColumn("c", NativeType.INT, false, 2, 2)),
                        key("id", NativeType.INT),
                        regular("c", NativeType.BLOB, 3)));
        assertThat(registry.versions("t-value")).hasSize(3);
    }

    @Test
    void aRowKeepsItsKeyBytesThroughRenamesAndNewFields() throws IOException {
        MemoryRegistry registry = new MemoryRegistry();
        CqlType narrow = new CqlType.UserType("u", List.of("a"), List.of(NativeType.INT), true);
        CqlType wide =
                new CqlType.UserType("u", List.of("renamed", "b"), List.of(NativeType.INT, NativeType.INT), true);
        ByteString old = ValueParts.join(narrow, List.of(ByteString.ofInt(1)));
        byte[] first = keyBytes(registry, key("id", narrow), old);
        byte[] wider = keyBytes(
                registry,
                key("new name", wide),
                ValueParts.join(wide, List.of(ByteString.ofInt(1), ByteString.ofInt(2))));
        assertThat(registry.read(wider)).hasToString("{\"new_u0020name\": {\"renamed\": 1, \"b\": 2}}");
        assertThat(keyBytes(registry, key("new name", wide), old)).isEqualTo(first);
    }

    @Test
    void aSchemaOfALaterReleaseIsRefusedWithTheRemedy() {
        Schema later = SchemaParts.record("n", "Envelope");
        later.addProp("tailrace.format", 2);
        assertThatThrownBy(() -> EventSchemas.definitionOf(later)).hasMessageContaining("upgrade Tailrace");
    }

    private static byte[] keyBytes(MemoryRegistry registry, Column key, ByteString value) {
        RowImage row = new RowImage(PartitionKey.of(List.of(value)), List.of(), Map.of());
        return new RowWriter(registry, "cdc", "t", table(List.of(), key))
                .write(new RowEvent(null, row, Cause.WRITE, 1), 1, 1)
                .key();
    }

    private static Column key(String name, CqlType type) {
        return new Column(name, type, Column.Kind.PARTITION_KEY, 0, false, 1);
    }

    private static Column regular(String name, CqlType type, long definedAt) {
        return new Column(name, type, Column.Kind.REGULAR, -1, false, definedAt);
    }

    private static TableDefinition table(List<DroppedColumn> dropped, Column... columns) {
        return new TableDefinition(new TableName("k", "t"), new UUID(1, 1), List.of(columns), dropped, Set.of(), 10, 1);
    }
}
