package io.tailrace.agent;

import io.tailrace.agent.config.AgentSettings;
import io.tailrace.core.tables.Generation;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.CaptureStop;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.control.SnapshotStatus;
import io.tailrace.pipeline.kafka.KafkaClients;
import io.tailrace.pipeline.kafka.KafkaErrors;
import io.tailrace.pipeline.publish.Outbox;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.support.errors.SetupException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.kafka.common.KafkaException;

/** {@code tailrace snapshot}: asks every agent for a resync through the control topic, and follows it there. */
public final class ResyncCommand {
    private static final Duration POLL = Duration.ofMillis(250);

    /** Heartbeats come once a second. */
    private static final long SILENCE_MILLIS = 10_000;

    /** An agent takes a moment to notice that a table's capture has been switched on. */
    private static final long STOP_PATIENCE_MILLIS = 4_000;

    private final ControlLog control;
    private final TableName table;
    private final PrintWriter out;
    private final InstantSource clock = InstantSource.system();

    private ResyncCommand(ControlLog control, TableName table, PrintWriter out) {
        this.control = control;
        this.table = table;
        this.out = out;
    }

    /**
     * Returns whether every node has finished.
     *
     * @param onlyLook whether to print how the latest snapshot stands, and ask for none
     */
    public static boolean run(Path config, String name, boolean onlyLook, PrintWriter out) {
        if (!name.matches("\\w+\\.\\w+")) {
            throw new SetupException("Name the table as keyspace.table, without quotes.");
        }
        PipelineSettings settings = AgentSettings.load(config).pipeline();
        try (Topics topics = Topics.open(settings);
                ControlLog control = ControlLog.read(settings)) {
            ControlRecord.Status newest = control.require(name, settings.topicPrefix());
            ResyncCommand command = new ResyncCommand(control, newest.table().name(), out);
            if (onlyLook) {
                long generation = command.latest(newest.generation());
                command.lines(generation).forEach((node, line) -> out.println("Node " + node + ": " + line));
                return command.isDone(generation);
            }
            ControlRecord.Resync request = ControlRecord.Resync.after(newest, "tailrace snapshot");
            try (Outbox<?> outbox = new Outbox<>(KafkaClients.producer(settings))) {
                request.records(topics.names(), topics.partitions()).forEach(outbox::send);
                outbox.flush();
            }
            out.println("Asked every agent for a snapshot of " + name + ". It goes on if you stop this command.");
            return command.follow(request.generation());
        } catch (KafkaException e) {
            throw KafkaErrors.of(e)
                    .orElseGet(() -> new SetupException(
                            "Kafka did not take the request (" + e.getMessage() + "). Run it again.", e));
        }
    }

    private boolean follow(long requested) {
        Map<UUID, String> printed = new HashMap<>();
        long askedAt = clock.millis();
        while (true) {
            control.poll(POLL);
            long generation = latest(requested);
            if (Generation.isDropped(generation)) {
                out.println(table + " was dropped.");
                return false;
            }
            lines(generation).forEach((node, line) -> {
                if (!line.equals(printed.put(node, line))) {
                    out.println("Node " + node + ": " + line);
                }
            });
            if (isDone(generation)) {
                out.println("Every node has finished. The reconciler now removes the rows that no snapshot confirmed.");
                return true;
            }
            if (Math.abs(clock.millis() - askedAt) >= STOP_PATIENCE_MILLIS
                    && control.ring().stream().anyMatch(node -> stop(node).isPresent())) {
                out.println(table + " is not being captured. It is resynced by itself once it is again.");
                return false;
            }
            if (control.ring().stream()
                    .anyMatch(node -> snapshot(node, generation)
                            .filter(status -> status.phase() == SnapshotStatus.Phase.FAILED)
                            .isPresent())) {
                out.println("The agent tries again by itself once that is put right. Follow it with --status.");
                return false;
            }
        }
    }

    private long latest(long least) {
        return Math.max(least, control.generation(table));
    }

    private boolean isDone(long generation) {
        return !control.ring().isEmpty()
                && control.ring().stream()
                        .allMatch(node -> snapshot(node, generation)
                                .filter(SnapshotStatus::isDone)
                                .isPresent());
    }

    private Optional<SnapshotStatus> snapshot(UUID node, long generation) {
        return control.snapshot(table, node, generation);
    }

    private Optional<CaptureStop> stop(UUID node) {
        return Optional.ofNullable(control.reports(table).get(node)).map(ControlLog.Report::stop);
    }

    private Map<UUID, String> lines(long generation) {
        Map<UUID, String> lines = new TreeMap<>();
        for (UUID node : control.ring()) {
            ControlRecord.Heartbeat beat = control.heartbeats().get(node);
            Optional<SnapshotStatus> snapshot = snapshot(node, generation);
            boolean isSilent = beat == null || clock.millis() - beat.sentAt() > SILENCE_MILLIS;
            lines.put(
                    node,
                    isSilent && snapshot.filter(SnapshotStatus::isDone).isEmpty()
                            ? "its agent is silent. Start the node and its agent, or remove the node from the cluster"
                            : stop(node)
                                    .map(stop -> "stopped. " + stop.detail())
                                    .or(() -> snapshot.map(SnapshotStatus::describe))
                                    .orElse("waiting for its agent to begin; the table must have cdc = true"));
        }
        return lines;
    }
}
