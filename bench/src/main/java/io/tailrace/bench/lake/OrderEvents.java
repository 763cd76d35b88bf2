package io.tailrace.bench.lake;

import io.tailrace.bench.rig.Order;
import io.tailrace.bench.rig.Rig;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.NativeType;
import io.tailrace.events.Cause;
import io.tailrace.events.EncodedRecord;
import io.tailrace.events.RowEvent;
import io.tailrace.events.RowImage;
import io.tailrace.events.RowWriter;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.registry.SchemaRegistry;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** Makes the row events of orders with the reconciler's own writer. For one thread. */
final class OrderEvents {
    static final TableName TABLE = new TableName(Rig.KEYSPACE, "orders");

    private static final List<Column> COLUMNS = List.of(
            new Column("id", NativeType.BIGINT, Column.Kind.PARTITION_KEY, 0, false, 1),
            regular("customer", NativeType.TEXT),
            regular("note", NativeType.TEXT),
            regular("amount", NativeType.DOUBLE),
            regular("at", NativeType.TIMESTAMP));

    private final long firstVersion = System.currentTimeMillis() * 1000;
    private final RowWriter writer;

    OrderEvents(SchemaRegistry registry, TopicNames names) {
        var table = new TableDefinition(TABLE, UUID.randomUUID(), COLUMNS, List.of(), Set.of(), 864_000, 1);
        writer = new RowWriter(registry, names.prefix(), names.rows(TABLE), table);
    }

    private static Column regular(String name, NativeType type) {
        return new Column(name, type, Column.Kind.REGULAR, -1, false, 1);
    }

    /** An update's {@code before} has the right key and size, but not the values that the row last had. */
    EncodedRecord encode(OrderHistory.Write write) {
        Order first = Order.number(write.row());
        RowImage before = write.isInsert() ? null : image(first.id(), first);
        RowImage after = image(first.id(), write.number() == write.row() ? first : Order.number(write.number()));
        long version = version(write);
        return writer.write(new RowEvent(before, after, Cause.WRITE, version), version, version / 1000);
    }

    long version(OrderHistory.Write write) {
        return firstVersion + write.number();
    }

    private static RowImage image(long id, Order values) {
        return new RowImage(
                PartitionKey.of(List.of(ByteString.ofLong(id))),
                List.of(),
                Map.of(
                        "customer", ByteString.utf8(values.customer()),
                        "note", ByteString.utf8(values.note()),
                        "amount", ByteString.ofLong(Double.doubleToLongBits(values.amount())),
                        "at", ByteString.ofLong(values.at().toEpochMilli())));
    }
}
