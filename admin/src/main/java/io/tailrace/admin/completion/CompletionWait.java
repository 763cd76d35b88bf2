package io.tailrace.admin.completion;

import static java.util.stream.Collectors.toSet;

import io.tailrace.admin.kafka.ConsumerGroups;
import io.tailrace.admin.kafka.PipelineClient;
import io.tailrace.admin.kafka.WatermarkReader;
import io.tailrace.admin.status.Status;
import io.tailrace.admin.status.StatusReader;
import io.tailrace.admin.status.TopicConsumers;
import io.tailrace.admin.status.Units;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.CaptureStop;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.support.clocks.Interval;
import io.tailrace.support.errors.UnavailableException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/** {@code tailrace wait}: waits until sinks hold every write from before a time, with none parked, withheld or set aside. */
public final class CompletionWait {
    /**
     * @param sinks connectors or consumer groups; none for all sinks
     * @param tables none for all that are captured
     * @param time null for now
     */
    public record Request(
            List<String> sinks,
            List<TableName> tables,
            @Nullable Instant time,
            Duration timeout) {}

    /**
     * @param sinks those that read one of the tables
     * @param obstacles a sentence for each thing that holds them back; none if they are complete
     */
    public record Outcome(Instant time, List<TableName> tables, List<String> sinks, List<String> obstacles) {}

    private final PipelineClient pipeline;
    private final CompletionCheck check;
    private final Request request;
    private final long startedAt;
    private final long time;
    private final Interval sinkLooks = new Interval(Duration.ofSeconds(2));
    private @Nullable AwaitedSinks sinks;
    private List<TableName> tables = List.of();
    private List<String> obstacles = List.of();

    private CompletionWait(PipelineClient pipeline, CompletionCheck check, Request request) {
        this.pipeline = pipeline;
        this.check = check;
        this.request = request;
        this.startedAt = check.now();
        this.time = request.time() == null ? startedAt : request.time().toEpochMilli();
    }

    /**
     * @param progress is told the first obstacle, several times a second
     * @throws SetupException if there is no such table or sink
     */
    public static Outcome run(PipelineSettings settings, Request request, Consumer<String> progress) {
        try (PipelineClient pipeline = new PipelineClient(settings);
                CompletionCheck check = new CompletionCheck(pipeline)) {
            return new CompletionWait(pipeline, check, request).await(progress);
        }
    }

    private Outcome await(Consumer<String> progress) {
        pipeline.await(request.timeout(), () -> {
            try {
                obstacles = findObstacles();
            } catch (UnavailableException | RetriableException e) {
                obstacles = List.of(String.valueOf(e.getMessage()));
            }
            obstacles.stream().findFirst().ifPresent(progress);
            return obstacles.isEmpty();
        });
        List<String> readers = sinks == null
                ? List.of()
                : sinks.readers.stream()
                        .filter(this::readsAny)
                        .map(TopicConsumers.Reader::name)
                        .toList();
        return new Outcome(Instant.ofEpochMilli(time), tables, readers, obstacles);
    }

    private List<String> findObstacles() {
        ControlLog control = pipeline.control();
        // An agent takes a moment to name a new table, so a name is wrong only once the agents have reached the
        // present.
        Set<TableName> captured =
                control.captured().stream().map(status -> status.table().name()).collect(toSet());
        Optional<String> early = check.inSources(captured.containsAll(request.tables()) ? time : startedAt);
        if (early.isPresent()) {
            lookAtSinks(captured);
            return List.of(early.get());
        }
        request.tables()
                .forEach(table ->
                        control.require(table.toString(), pipeline.settings().topicPrefix()));
        List<TableName> wanted = request.tables().isEmpty()
                ? captured.stream()
                        .filter(table -> control.stop(table)
                                .map(stop -> stop.kind() == CaptureStop.Kind.IMPOSSIBLE)
                                .orElse(true))
                        .sorted(Comparator.comparing(TableName::toString))
                        .toList()
                : request.tables().stream().distinct().toList();
        AwaitedSinks awaited = lookAtSinks(captured);
        // Naming sinks and no table asks only about the tables that those sinks read.
        tables = request.sinks().isEmpty() || !request.tables().isEmpty()
                ? wanted
                : wanted.stream()
                        .filter(table -> awaited.readers.stream().anyMatch(sink -> reads(sink, table)))
                        .toList();
        WatermarkReader watermarks = check.catchUp(tables);
        List<String> found = tables.stream()
                .flatMap(table -> check.inRowTopic(table, time).stream())
                .distinct()
                .toList();
        if (found.isEmpty()) {
            found = inSinks(awaited);
        }
        return found.isEmpty() ? missingRows(watermarks) : found;
    }

    private AwaitedSinks lookAtSinks(Set<TableName> captured) {
        if (sinkLooks.tick(System.currentTimeMillis())
                || sinks == null
                || !sinks.areAbout(captured.stream().map(check::rowTopic).toList())) {
            sinks = new AwaitedSinks(
                    pipeline.settings(),
                    request.sinks(),
                    captured.stream().map(check::rowTopic).toList());
        }
        return sinks;
    }

    private boolean reads(TopicConsumers.Reader sink, TableName table) {
        return sink.topics().contains(check.rowTopic(table));
    }

    private boolean readsAny(TopicConsumers.Reader sink) {
        return tables.stream().anyMatch(table -> reads(sink, table));
    }

    private List<String> inSinks(AwaitedSinks awaited) {
        List<String> found = new ArrayList<>();
        for (TopicConsumers.Reader sink : awaited.readers) {
            ConsumerGroups.Offsets offsets = pipeline.groups().offsets(sink.group());
            String state = sink.state() == Status.State.RUNNING ? "" : " Its state is " + sink.state() + ".";
            tables.stream()
                    .filter(table -> reads(sink, table))
                    .flatMap(table -> check
                            .inSink(sink.name(), offsets, table, time)
                            .or(() -> check.inTarget(sink.name(), offsets, table, time))
                            .stream())
                    .findFirst()
                    .ifPresent(obstacle -> found.add(obstacle + state));
            if (!request.sinks().isEmpty() && !readsAny(sink)) {
                found.add("The sink " + sink.name() + " reads none of the tables.");
            }
        }
        awaited.connectFailure.ifPresent(found::add);
        if (!awaited.areAllKnown || !request.sinks().isEmpty()) {
            request.tables().stream()
                    .filter(table -> awaited.readers.stream().noneMatch(sink -> reads(sink, table)))
                    .forEach(table -> found.add("None of the sinks is known to read " + table + "."));
        }
        return found;
    }

    /** A watermark passes over these, so that one bad row stops no other. */
    private List<String> missingRows(WatermarkReader watermarks) {
        Map<TableName, Long> parked = StatusReader.countParked(pipeline.settings());
        List<String> found = new ArrayList<>();
        for (TableName table : tables) {
            long withheld = watermarks.withheld(check.rowTopic(table));
            if (parked.containsKey(table)) {
                found.add("Sinks lack " + Units.count(parked.get(table), "parked change") + " of " + table
                        + ". See tailrace parked list.");
            } else if (withheld > 0) {
                found.add(
                        "The reconciler withholds " + Units.count(withheld, "row") + " of " + table + ". See its log.");
            }
        }
        return found;
    }
}
