package io.tailrace.agent.stream;

import io.tailrace.agent.commitlog.segment.EntryHandler;
import io.tailrace.agent.commitlog.segment.SegmentName;
import io.tailrace.agent.decode.KeyspaceChange;
import io.tailrace.agent.decode.Layouts;
import io.tailrace.agent.decode.MutationDecoder;
import io.tailrace.agent.decode.MutationDecoder.Outcome;
import io.tailrace.agent.decode.MutationDecoder.Plain;
import io.tailrace.agent.decode.MutationDecoder.Undecodable;
import io.tailrace.agent.decode.TableLayout;
import io.tailrace.agent.publish.ChangeOutput;
import io.tailrace.agent.publish.ChangePosition;
import io.tailrace.agent.tables.CaptureStore;
import io.tailrace.agent.tables.TableMetrics;
import io.tailrace.core.merge.Change;
import io.tailrace.core.tables.Generation;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.support.metrics.ThrottledLog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decodes each entry, and publishes or parks its changes.
 *
 * <p>The schema is checked after the bytes are seen and before they are decoded, so every change is published under a
 * definition at least as new as the one it was written under. The node's schema version trails a change by a moment,
 * so a write to {@code system_schema} in the log, or anything unknown, has the whole schema read again.
 */
final class MutationDispatcher implements EntryHandler {
    private static final Logger LOG = LoggerFactory.getLogger(MutationDispatcher.class);

    /** The node's schema, and the generations that follow from it. */
    interface Schema {
        Layouts layouts();

        /** One cheap query, unless the schema has changed. Returns whether it was read again. */
        boolean check() throws IOException;

        void reload() throws IOException;
    }

    private final UUID node;
    private final Schema schema;
    private final CaptureStore captures;
    private final ChangeOutput output;
    private final ThrottledLog warnings;
    private @Nullable SegmentName lastSegment;
    private String segmentFile = "";
    private boolean reloadedForTheseEntries;

    MutationDispatcher(UUID node, Schema schema, CaptureStore captures, ChangeOutput output, ThrottledLog warnings) {
        this.node = node;
        this.schema = schema;
        this.captures = captures;
        this.output = output;
        this.warnings = warnings;
    }

    @Override
    public void beforeEntries() throws IOException {
        reloadedForTheseEntries = schema.check();
    }

    @Override
    public void mutation(SegmentName segment, long offset, ByteBuffer body) throws IOException {
        ChangePosition position = position(segment, offset);
        int start = body.position();
        Outcome outcome = decode(body, segment, position);
        if (outcome != Plain.DECODED && !reloadedForTheseEntries) {
            schema.reload();
            reloadedForTheseEntries = true;
            outcome = decode(body.position(start), segment, position);
        }
        if (outcome == Plain.SCHEMA_CHANGE) {
            Set<String> unlogged = KeyspaceChange.unlogged(body.position(start), schema.layouts());
            captures.requireResync(table -> unlogged.contains(table.keyspace()));
        } else if (outcome instanceof Undecodable failure) {
            skip(failure, segment, position, body.position(start));
        }
    }

    /** Later writes to the same rows would add up to rows that never existed, so each table that lacks a change is resynced. */
    private void skip(Undecodable failure, SegmentName segment, ChangePosition position, ByteBuffer body)
            throws IOException {
        List<TableName> tables = failure.captured().stream()
                .filter(table -> captures.generationOf(table, segment.id(), position.offset()) != Generation.NONE)
                .map(TableDefinition::name)
                .toList();
        if (!tables.isEmpty()) {
            captures.requireResync(tables::contains);
            output.parkUndecoded(
                    tables.get(0), body, position, "a mutation cannot be decoded, as " + failure.problem());
        } else if (failure.captured().isEmpty()) {
            warnings.add(
                    "skipped",
                    total -> LOG.warn(
                            "Skipped {} mutations since the start that hold no table known to be captured, the latest at {}: {}",
                            total,
                            position,
                            failure.problem()));
        }
    }

    /** The name is spelt once for each segment. */
    private ChangePosition position(SegmentName segment, long offset) {
        if (!segment.equals(lastSegment)) {
            lastSegment = segment;
            segmentFile = segment.toString();
        }
        return new ChangePosition(node, segmentFile, offset);
    }

    private Outcome decode(ByteBuffer body, SegmentName segment, ChangePosition position) throws IOException {
        try {
            return MutationDecoder.decode(body, schema.layouts(), new Changes(segment, position));
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    /** Takes the changes of one mutation. */
    private final class Changes implements BiConsumer<TableLayout, Change> {
        private final SegmentName segment;
        private final ChangePosition position;
        private int taken;

        Changes(SegmentName segment, ChangePosition position) {
            this.segment = segment;
            this.position = position;
        }

        @Override
        public void accept(TableLayout layout, Change change) {
            TableDefinition table = layout.definition();
            int index = taken++;
            long generation = captures.generationOf(table, segment.id(), position.offset());
            String refusal = generation == Generation.NONE ? null : output.publish(table, change, position, generation);
            if (refusal != null && output.refusal(table) != null) {
                stop(table, refusal);
            } else if (refusal != null) {
                output.park(table, change, position, generation, index, refusal);
            }
        }

        /** What refuses a table refuses all its changes. Parking them would take its rows to a topic with other readers. */
        private void stop(TableDefinition table, String refusal) {
            try {
                captures.refuse(table.name(), refusal);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** Nothing tells whose changes the bytes were, so every table is resynced. */
    @Override
    public void damage(SegmentName segment, long offset, String problem, ByteBuffer bytes) throws IOException {
        captures.requireResync(table -> true);
        output.parkUndecoded(
                TableMetrics.NO_TABLE,
                bytes,
                position(segment, offset),
                "the commit log is damaged (" + problem + ") and " + bytes.remaining() + " bytes were not published");
    }
}
