package io.tailrace.reconciler.output;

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
import io.tailrace.reconciler.process.ProblemLog;
import io.tailrace.reconciler.store.StoreMeta;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.processor.api.Record;

/** Encodes one task's row events, and sends each to the partition of its Cassandra partition key. */
public final class RowPublisher implements RowOutput {
    private static final String CAUSE_HEADER = "cause";

    private final Environment environment;
    private final StoreMeta meta;

    private final Consumer<Record<byte[], Outgoing>> forward;
    private final ProblemLog problems;
    private final RowRoutes routes;

    public RowPublisher(
            Environment environment, StoreMeta meta, Consumer<Record<byte[], Outgoing>> forward, ProblemLog problems) {
        this.environment = environment;
        this.meta = meta;

        this.forward = forward;
        this.problems = problems;
        this.routes = new RowRoutes(environment);
    }

    /** Makes the topic before the first row needs it, so that sinks have found it by then. Returns whether it is there. */
    public boolean prepare(TableDefinition table) {
        try {
            routes.prepare(table);
            return true;
        } catch (Refusal refusal) {
            problems.report(
                    "Row events of " + table.name() + " will be held back", String.valueOf(refusal.getMessage()));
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
            problems.report(
                    "Withholding a row of " + table.name() + " from the sinks",
                    "it is over max.event.bytes (" + environment.maxEventBytes()
                            + "), a change to it was parked for its"
                            + " size, or a value does not fit its type. It comes back when that is over.");
            return false;
        }
        RowImage row = event.after() == null ? requireNonNull(event.before()) : event.after();
        int partition = ChangePartitioner.partition(row.key().raw().array(), route.partitions());
        forward.accept(new Record<>(
                record.key(), new Outgoing(route.topic(), partition, record.value()), now, headers(event, version)));
        environment.monitor().rowEvents.add(table.name(), 1);
        if (event.after() == null) {
            forward.accept(new Record<>(
                    record.key(), new Outgoing(route.topic(), partition, null), now, headers(event, version)));
        }
        return true;
    }

    @Override
    public void disown(TableDefinition table, RowImage key) {
        RowRoutes.Route route = routes.route(table);
        int partition = ChangePartitioner.partition(key.key().raw().array(), route.partitions());
        forward.accept(new Record<>(
                routes.attempt(table, () -> route.writer().keyOf(key)),
                new Outgoing(route.topic(), partition, null),
                environment.clock().millis(),
                headers(new RowEvent(key, null, Cause.REPAIR, 0), meta.nextRowVersion())));
    }

    @Override
    public void deferred(TableName table, String reason) {
        environment.monitor().heldBack.add(table, 1);
        problems.report("Holding back a row event of " + table + " to try it again", reason);
    }

    @Override
    public void forget(TableName table) {
        routes.forget(table);
    }

    /** Compaction, or a transform, can leave the key and these as the only trace of a delete. */
    private static Headers headers(RowEvent event, long version) {
        Headers headers = new RecordHeaders().add(CqlParameters.ROW_VERSION, ascii(Long.toString(version)));
        return event.after() == null
                ? headers.add(CAUSE_HEADER, ascii(event.cause().label()))
                : headers;
    }

    private static byte[] ascii(String text) {
        return text.getBytes(StandardCharsets.US_ASCII);
    }
}
