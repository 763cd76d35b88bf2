package io.tailrace.verifier;

import io.tailrace.admin.completion.CompletionCheck;
import io.tailrace.admin.kafka.ConsumerGroups;
import io.tailrace.admin.kafka.PipelineClient;
import io.tailrace.admin.status.ColumnInfo;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.events.RowImage;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.control.NodeFacts;
import io.tailrace.pipeline.topics.SinkNote;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.support.clocks.Deadline;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.errors.TailraceException;
import io.tailrace.support.errors.UnavailableException;
import io.tailrace.verifier.sinks.SinkEvents;
import io.tailrace.verifier.sinks.SinkFinder;
import io.tailrace.verifier.sinks.VerifiedSink;
import io.tailrace.verifier.source.KeySpellings;
import io.tailrace.verifier.trace.RecentChangesOfRow;
import io.tailrace.verifier.trace.RowInSink;
import io.tailrace.verifier.trace.RowInSource;
import io.tailrace.verifier.trace.RowInTopic;
import io.tailrace.verifier.trace.RowTrace;
import io.tailrace.verifier.trace.RowTrace.Copy;
import io.tailrace.verifier.trace.RowTrace.State;
import io.tailrace.verifier.trace.RowValues;
import io.tailrace.verifier.trace.TraceSummary;
import io.tailrace.verifier.trace.TraceWorkers;
import io.tailrace.verifier.trace.TracedKey;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code tailrace trace}: one row in the source, the row topic and each sink. A server that is down leaves only its own part unknown. */
public final class RowTracer {
    /** For connecting, beside the time for which a topic is searched. */
    private static final Duration GRACE = Duration.ofSeconds(10);

    /** A pipeline that keeps up has every write from this long ago in its row topics. */
    private static final long USUAL_LAG_MILLIS = 5_000;

    private final PipelineClient pipeline;
    private final PipelineSettings settings;
    private final TableDefinition table;
    private final RowImage key;
    private final String topic;
    private final RowValues values;
    private final List<String> notes = new ArrayList<>();

    private RowTracer(PipelineClient pipeline, TableName name, List<String> typed) {
        this.pipeline = pipeline;
        this.settings = pipeline.settings();
        this.table = pipeline.control()
                .require(name.toString(), settings.topicPrefix())
                .table();
        // The definition of a table that is not captured may be from before a column was masked.
        pipeline.control().stop(name).ifPresent(stop -> {
            throw new SetupException(name + " is not captured. " + stop.detail());
        });
        this.key = TracedKey.parse(table, typed);
        this.topic = pipeline.topics().names().rows(name);
        this.values = new RowValues(table, new SinkEvents(settings.registry(), topic, table));
    }

    /**
     * @param sinkFiles as for {@code verify}; none for every sink that Connect has
     * @param timeout for how long each topic is searched
     * @throws TailraceException if there is no such table, the key does not fit, or Kafka or the registry is down
     */
    public static RowTrace trace(
            PipelineSettings settings, TableName table, List<String> key, List<Path> sinkFiles, Duration timeout) {
        try (PipelineClient pipeline = new PipelineClient(settings)) {
            return new RowTracer(pipeline, table, key).trace(sinkFiles, timeout);
        }
    }

    /** Has the reconciler say again what it holds of the row, which every sink then writes. */
    public static void repeat(PipelineSettings settings, TableName name, List<String> typed) {
        try (PipelineClient pipeline = new PipelineClient(settings)) {
            RowTracer tracer = new RowTracer(pipeline, name, typed);
            if (!KeySpellings.others(tracer.table, tracer.key).isEmpty()) {
                throw new SetupException("A sink may hold another row under this key's spelling. Repair the table.");
            }
            pipeline.request(List.of(new ControlRecord.Repair(name, tracer.table.id(), List.of(tracer.key))));
        }
    }

    private RowTrace trace(List<Path> sinkFiles, Duration timeout) {
        String changeTopic = pipeline.topics().names().changes(table.name());
        List<Copy> held = new ArrayList<>();
        try (TraceWorkers workers = new TraceWorkers();
                RowInSource source = new RowInSource(() -> Verifier.connect(pipeline), table, key)) {
            source.requireKnownMasks();
            // As the source spells it: 1.5 finds 1.50 there, and not in Kafka.
            RowImage key = source.row()
                    .map(row -> new RowImage(row.key(), row.clustering(), Map.of()))
                    .orElse(this.key);
            ByteString id = values.form().idOf(key);
            List<VerifiedSink> sinks = sinks(sinkFiles, held::add);
            // Before the rows, or a sink that catches up in between would seem to have been changed by another.
            List<ConsumerGroups.Offsets> offsets = sinks.stream()
                    .map(sink -> pipeline.groups().offsets(sink.connector().groupId()))
                    .toList();
            Deadline deadline = Deadline.after(timeout.plus(GRACE));
            Future<RowInTopic> last = workers.start(() -> RowInTopic.find(settings, topic, key, id, timeout));
            Future<RecentChangesOfRow> search =
                    workers.start(() -> new RecentChangesOfRow(settings, changeTopic, table, key, timeout));
            boolean isKnown = source.isKnown() || inTopic(last, deadline).isKnown();
            Optional<RowImage> row =
                    source.isKnown() ? source.row() : inTopic(last, deadline).row(key, values);
            List<Future<Copy>> reads = sinks.stream()
                    .map(sink -> read(workers, sink, row, isKnown))
                    .toList();

            RowInTopic inTopic = inTopic(last, deadline);
            Copy original = source.copy(values);
            Copy published = inTopic.comparedWith(original, key, values);
            for (int i = 0; i < sinks.size(); i++) {
                held.add(explain(sinks.get(i), offsets.get(i), reads.get(i), deadline, inTopic, published));
            }
            TraceSummary summary = TraceSummary.of(original, published, held, source.hasChanged(), this::obstacle);
            Optional<RecentChangesOfRow> changes = attempt(() -> TraceWorkers.result(search, deadline));
            return new RowTrace(
                    table.name().toString(),
                    summary.verdict(),
                    summary.text(),
                    ColumnInfo.allOf(table),
                    Stream.concat(Stream.of(original, published), held.stream()).toList(),
                    changes.map(found -> found.writes(values, this::addressOf)).orElse(List.of()),
                    inTopic.isKnown()
                            && changes.map(RecentChangesOfRow::isComplete).orElse(false),
                    notes.stream().distinct().toList());
        }
    }

    /** Those that read the table. */
    private List<VerifiedSink> sinks(List<Path> files, Consumer<Copy> unknown) {
        List<VerifiedSink> all;
        try {
            all = SinkFinder.find(settings, List.of(), files);
        } catch (TailraceException e) {
            unknown.accept(Copy.unknown("Sinks", String.valueOf(e.getMessage())));
            return List.of();
        }
        all.stream().filter(sink -> !sink.connector().consumes(topic)).forEach(VerifiedSink::close);
        return all.stream().filter(sink -> sink.connector().consumes(topic)).toList();
    }

    private <T> Optional<T> attempt(Supplier<T> work) {
        try {
            return Optional.of(work.get());
        } catch (TailraceException e) {
            notes.add(String.valueOf(e.getMessage()));
            return Optional.empty();
        }
    }

    private RowInTopic inTopic(Future<RowInTopic> search, Deadline deadline) {
        return attempt(() -> TraceWorkers.result(search, deadline)).orElse(new RowInTopic(null, null, false));
    }

    private Future<Copy> read(TraceWorkers workers, VerifiedSink sink, Optional<RowImage> row, boolean isKnown) {
        return workers.start(() -> {
            try {
                if (sink.reader() == null) {
                    State state = sink.isRequired() ? State.UNKNOWN : State.SKIPPED;
                    return new Copy(sink.name(), state, null, List.of(), sink.whyNot());
                }
                if (!isKnown) {
                    return Copy.unknown(sink.name(), "There is nothing to compare it with.");
                }
                SinkEvents form = new SinkEvents(settings.registry(), topic, table).selectedFor(sink);
                SinkEvent wanted = row.map(form::present).orElseGet(() -> form.absent(key));
                return RowInSink.read(sink, wanted, row.isPresent() && wanted.isDelete());
            } finally {
                sink.close();
            }
        });
    }

    /** Adds why a sink differs from a row topic that is right. */
    private Copy explain(
            VerifiedSink sink,
            ConsumerGroups.Offsets offsets,
            Future<Copy> read,
            Deadline deadline,
            RowInTopic last,
            Copy published) {
        Copy copy;
        try {
            copy = TraceWorkers.result(read, deadline);
        } catch (UnavailableException e) {
            return Copy.unknown(sink.name(), String.valueOf(e.getMessage()));
        }
        if (!copy.state().isWrong()
                || published.state().isWrong()
                || !last.isKnown()
                || !copy.note().isEmpty()) {
            return copy;
        }
        SinkNote note = offsets.note(topic);
        if (!note.blocked().isEmpty() || !note.replaying().isEmpty()) {
            return copy.withNote(
                    note.blocked().isEmpty()
                            ? "It is replaying: " + note.replaying()
                            : "It is blocked: " + note.blocked());
        }
        if (!pipeline.hasRead(offsets, last.position())) {
            return copy.withNote("It has not yet confirmed the row's latest event."
                    + (sink.connector().isRunning() ? "" : " It does not run."));
        }
        return copy.withNote(
                note.setAside() > 0 && copy.state() == State.MISSING
                        ? "It has set rows of this table aside: " + note.setAsideReason()
                        : "It has read every event of the row, so the target was probably changed by something else.");
    }

    private Optional<String> obstacle() {
        try (CompletionCheck check = new CompletionCheck(pipeline)) {
            long lately = check.now() - USUAL_LAG_MILLIS;
            check.catchUp(List.of(table.name()));
            return check.inRowTopic(table.name(), lately);
        }
    }

    private @Nullable String addressOf(String node) {
        return pipeline.control().heartbeats().values().stream()
                .filter(beat -> beat.node().toString().equals(node))
                .flatMap(beat -> Stream.ofNullable(beat.facts()))
                .map(NodeFacts::address)
                .findAny()
                .orElse(null);
    }
}
