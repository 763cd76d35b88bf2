package io.tailrace.reconciler.output;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.events.Cause;
import io.tailrace.events.EncodedRecord;
import io.tailrace.events.RowEvent;
import io.tailrace.events.RowImage;
import io.tailrace.events.encoding.CqlParameters;
import io.tailrace.pipeline.topics.ChangePartitioner;
import io.tailrace.reconciler.merge.Refusal;
import io.tailrace.reconciler.merge.RowOutput;
import io.tailrace.reconciler.process.Environment;
import io.tailrace.reconciler.process.ReconcilerMonitor;
import io.tailrace.reconciler.store.StoreMeta;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Encodes one task's row events, and sends each to the partition of its Cassandra partition key. */
public final class RowPublisher implements RowOutput {

    private final Environment environment;
    private final ReconcilerMonitor monitor;
    private final StoreMeta meta;
    private final Consumer<ProducerRecord<byte[], byte[]>> out;
    private final Consumer<TableName> onForget;
    private final RowRoutes routes;

    /** @param onForget is told of a table whose row topic has lost events, or that is retired */
    public RowPublisher(
            Environment environment,
            StoreMeta meta,
            Consumer<ProducerRecord<byte[], byte[]>> out,
            Consumer<TableName> onForget) {
        this.onForget = onForget;
        this.environment = environment;
        this.monitor = environment.monitor();
        this.meta = meta;
        this.out = out;
        this.routes = new RowRoutes(environment);
    }

    /** Makes the topic before the first row needs it, so that sinks have found it by then. Returns whether it is there. */
    public boolean prepare(TableDefinition table) {
        try {
            routes.prepare(table);
            return true;
        } catch (Refusal refusal) {
            monitor.warn("Row events of " + table.name() + " will be held back", refusal.getMessage());
            return false;
        }
    }

    @Override
    public boolean emit(TableDefinition table, RowEvent event) {
        RowRoutes.Route route = routes.route(table);
        long version = meta.nextRowVersion();
        long now = environment.clock().millis();
        EventFitter fitter = new EventFitter(
                fitted -> route.writer().write(fitted, version, now), environment.maxEventBytes(), route.maxBytes());
        EncodedRecord record = routes.attempt(table, () -> Optional.ofNullable(fitter.encode(event)))
                .orElse(null);
        if (record == null) {
            monitor.warn(
                    "Withholding a row of " + table.name() + " from the sinks",
                    "it is over max.event.bytes (" + environment.maxEventBytes() + "), a change to it was parked for"
                            + " its size, or a value does not fit its type. It comes back once that is fixed.");
            return false;
        }
        send(route, event, record.key(), record.value(), version, now);
        monitor.rowEvents.add(table.name(), 1);
        if (event.after() == null) {
            send(route, event, record.key(), null, version, now);
        }
        return true;
    }

    @Override
    public void emitTombstone(TableDefinition table, RowImage row, Cause cause) {
        RowRoutes.Route route = routes.route(table);
        byte[] key = routes.attempt(table, () -> route.writer().keyOf(row));
        long now = environment.clock().millis();
        send(route, new RowEvent(row, null, cause, 0), key, null, meta.nextRowVersion(), now);
    }

    @Override
    public void deferred(TableName table, Refusal refusal) {
        monitor.heldBack.add(table, 1);
        monitor.warn("Holding back a row event of " + table + " to try it again", refusal.getMessage());
    }

    @Override
    public void forget(TableName table) {
        routes.forget(table);
        onForget.accept(table);
    }

    /** Compaction, or a transform, can leave the key and the headers as the only trace of a delete. */
    private void send(RowRoutes.Route to, RowEvent event, byte[] key, byte @Nullable [] value, long version, long now) {
        RowImage row = event.after() == null ? requireNonNull(event.before()) : event.after();
        int partition = ChangePartitioner.partition(row.key().raw().array(), to.partitions());
        var record = new ProducerRecord<>(to.topic(), partition, now, key, value);
        record.headers().add(CqlParameters.ROW_VERSION, Long.toString(version).getBytes(US_ASCII));
        if (event.after() == null) {
            record.headers().add(CqlParameters.CAUSE, event.cause().label().getBytes(US_ASCII));
        }
        out.accept(record);
    }
}
