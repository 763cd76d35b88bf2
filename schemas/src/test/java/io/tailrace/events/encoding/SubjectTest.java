package io.tailrace.events.encoding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Change;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.NativeType;
import io.tailrace.events.ChangeReader;
import io.tailrace.events.ChangeWriter;
import io.tailrace.events.EncodedRecord;
import io.tailrace.events.MemoryRegistry;
import io.tailrace.events.Origin;
import io.tailrace.events.RandomChanges;
import io.tailrace.events.RowImage;
import io.tailrace.events.RowWriter;
import io.tailrace.registry.SchemaRejectedException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;

class SubjectTest {
    private static final Origin ORIGIN = new Origin("cluster", "node", "CommitLog-7-1.log", 40, 1, false);
    private static final RowImage ROW =
            new RowImage(PartitionKey.of(List.of(ByteString.ofInt(1))), List.of(), Map.of());

    @Property(seed = "1", tries = 40)
    void anyTableFollowsAnyOtherAndEachKeepsItsBytes(@ForAll long seed, @ForAll boolean transitive) throws IOException {
        MemoryRegistry registry = new MemoryRegistry(transitive);
        List<TableDefinition> tables = new ArrayList<>();
        List<Change> changes = new ArrayList<>();
        List<EncodedRecord> events = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            RandomChanges random = new RandomChanges(seed + i);
            tables.add(table(i, random.table.columns()));
            changes.add(random.change());
            events.add(new ChangeWriter(registry, "cdc", "t", tables.get(i)).write(changes.get(i), ORIGIN, 0));
        }

        for (int i = 0; i < 4; i++) {
            EncodedRecord again =
                    new ChangeWriter(registry, "cdc", "t", tables.get(i)).write(changes.get(i), ORIGIN, 0);
            assertThat(again.key()).isEqualTo(events.get(i).key());
            assertThat(new ChangeReader(registry).read(events.get(i).value()).change())
                    .isEqualTo(changes.get(i));
            assertThat(registry.read(again.key()).getSchema().getFields())
                    .hasSameSizeAs(tables.get(i).primaryKey());
        }
        assertThat(transitive || registry.versions("t-value-2").isEmpty()).isTrue();
    }

    @Test
    void aTableThatIsMadeAgainHasKeysOfItsOwn() throws IOException {
        MemoryRegistry registry = new MemoryRegistry();
        keyOf(registry, table(1, List.of(key("id"))));

        assertThat(registry.read(keyOf(registry, table(2, List.of(key("number"))))))
                .hasToString("{\"number\": 1}");
    }

    @Test
    void oneThatTheFirstReleaseMadeAgainKeepsTheKeysOfTheOneBefore() throws IOException {
        TableDefinition second = table(2, List.of(key("number")));
        MemoryRegistry present = new MemoryRegistry();
        keyOf(present, table(1, List.of(key("id"))));
        new RowWriter(present, "cdc", "t", second);
        MemoryRegistry released = new MemoryRegistry();
        for (String subject : List.of("t-key", "t-value")) {
            for (int id : present.versions(subject)) {
                String text = present.schema(id).toString().replaceAll(",\"cql.table_id\":\"[^\"]*\"", "");
                released.register(subject, new Schema.Parser().parse(text));
            }
        }

        assertThat(released.read(keyOf(released, second))).hasToString("{\"id\": 1}");
        assertThat(released.read(keyOf(released, table(3, List.of(key("third"))))))
                .hasToString("{\"third\": 1}");
    }

    @Test
    void anotherProducersSubjectIsLeftAlone() {
        MemoryRegistry registry = new MemoryRegistry();
        registry.register("t-value", Schema.create(Schema.Type.LONG));

        assertThatThrownBy(() -> keyOf(registry, table(1, List.of(key("id")))))
                .isInstanceOf(SchemaRejectedException.class);
        assertThat(registry.versions("t-value")).hasSize(1);
    }

    private static byte[] keyOf(MemoryRegistry registry, TableDefinition table) {
        return new RowWriter(registry, "cdc", "t", table).keyOf(ROW);
    }

    private static Column key(String name) {
        return new Column(name, NativeType.INT, Column.Kind.PARTITION_KEY, 0, false, 1);
    }

    private static TableDefinition table(int id, List<Column> columns) {
        return new TableDefinition(new TableName("k", "t"), new UUID(0, id), columns, List.of(), Set.of(), 10, 1);
    }
}
