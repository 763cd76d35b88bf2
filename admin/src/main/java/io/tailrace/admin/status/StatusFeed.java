package io.tailrace.admin.status;

import static java.util.Objects.requireNonNull;

import io.tailrace.admin.kafka.ConsumerLag;
import io.tailrace.admin.kafka.KafkaView;
import io.tailrace.admin.kafka.WatermarkReader;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.control.Heartbeat;
import io.tailrace.pipeline.topics.TopicAdmin;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** Gives one {@link Status} after another, and reads only what the control and watermark topics have gained. Not for several threads. */
public final class StatusFeed implements AutoCloseable {
    private static final Duration FETCH_TIMEOUT = Duration.ofSeconds(20);

    /**
     * @param tables by name
     * @param slowestNode among those that the watermarks wait for; null if there is none
     */
    public record Reading(
            long time,
            Status status,
            Map<String, Facts> tables,
            @Nullable UUID slowestNode) {}

    /**
     * @param changes how many change events its topic has had
     * @param snapshotSecondsLeft on the slowest node; 0 if that is not known
     */
    public record Facts(TableDefinition definition, String rowTopic, long changes, long snapshotSecondsLeft) {}

    private final PipelineSettings settings;
    private @Nullable Clients clients;

    /** @param controlTopic its id, which a repartition changes */
    private record Clients(
            Uuid controlTopic, ControlLog control, ConsumerLag lag, TopicAdmin admin, WatermarkReader watermarks) {}

    public StatusFeed(PipelineSettings settings) {
        this.settings = settings;
    }

    /** It may be called again after a failure. */
    public Reading read() {
        try (KafkaView kafka = new KafkaView(settings)) {
            kafka.requireControlTopic();
            Clients open = clientsFor(kafka);
            ControlLog control = open.control;
            control.catchUp();
            Map<String, Long> changes = new HashMap<>();
            kafka.ends(kafka.names()::isChanges).forEach((where, end) -> changes.merge(where.topic(), end, Long::sum));
            long time = System.currentTimeMillis();
            Status status = StatusReader.read(kafka, control, open.lag, open.watermarks);
            Map<String, Facts> tables = new HashMap<>();
            for (ControlRecord.Status captured : control.captured()) {
                TableName name = captured.table().name();
                tables.put(
                        name.toString(),
                        new Facts(
                                captured.table(),
                                kafka.names().rows(name),
                                changes.getOrDefault(kafka.names().changes(name), 0L),
                                secondsLeft(control, name)));
            }
            return new Reading(time, status, tables, slowestNode(control));
        } catch (RuntimeException e) {
            close();
            throw e instanceof KafkaException ? KafkaView.failure("read the topics", e) : e;
        }
    }

    private Clients clientsFor(KafkaView kafka) {
        Uuid id = requireNonNull(kafka.topics().get(kafka.names().control())).topicId();
        if (clients == null || !clients.controlTopic.equals(id)) {
            close();
            ControlLog control = ControlLog.read(settings);
            TopicAdmin admin = TopicAdmin.connect(settings);
            clients = new Clients(
                    id,
                    control,
                    new ConsumerLag(settings, FETCH_TIMEOUT),
                    admin,
                    new WatermarkReader(admin, kafka.names()));
        }
        return clients;
    }

    private static long secondsLeft(ControlLog control, TableName table) {
        long generation = control.generation(table);
        return control.reports(table).values().stream()
                .filter(report -> report.generation() == generation)
                .mapToLong(report -> report.snapshot().secondsLeft())
                .max()
                .orElse(0);
    }

    private static @Nullable UUID slowestNode(ControlLog control) {
        return control.behind(Long.MAX_VALUE).stream()
                .min(Comparator.comparingLong(
                        node -> Optional.ofNullable(control.heartbeats().get(node))
                                .map(Heartbeat::caughtUpTo)
                                .orElse(0L)))
                .orElse(null);
    }

    @Override
    public void close() {
        if (clients != null) {
            clients.control.close();
            clients.lag.close();
            clients.watermarks.close();
            clients.admin.close();
        }
        clients = null;
    }
}
