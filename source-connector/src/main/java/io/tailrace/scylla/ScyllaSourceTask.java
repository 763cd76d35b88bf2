package io.tailrace.scylla;

import static java.util.Objects.requireNonNull;

import io.tailrace.pipeline.kafka.KafkaUnavailableException;
import io.tailrace.pipeline.publish.ForbiddenTopics;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.scylla.capture.TaskLoop;
import io.tailrace.scylla.config.ScyllaSettings;
import io.tailrace.scylla.config.TaskShare;
import io.tailrace.scylla.offsets.CheckpointStore;
import io.tailrace.scylla.task.SourceMetrics;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads its {@link TaskShare} of every listed table. Whatever goes wrong with Kafka, it starts again from its
 * checkpoints, since repeats are harmless. */
public final class ScyllaSourceTask extends SourceTask {
    static final String INDEX = "task.index";
    static final String COUNT = "task.count";

    private static final Logger LOG = LoggerFactory.getLogger(ScyllaSourceTask.class);
    private static final long RETRY_MILLIS = 1000;

    private final InstantSource clock = InstantSource.system();
    private final SourceMetrics metrics = new SourceMetrics(clock);
    private final ForbiddenTopics forbidden = new ForbiddenTopics(clock);
    private @Nullable CheckpointStore checkpoints;
    private @Nullable Supplier<TaskLoop> opener;
    private @Nullable TaskLoop loop;

    static String pluginVersion() {
        return Objects.requireNonNullElse(ScyllaSourceTask.class.getPackage().getImplementationVersion(), "unpackaged");
    }

    @Override
    public String version() {
        return pluginVersion();
    }

    @Override
    public void start(Map<String, String> given) {

        ScyllaSettings settings = new ScyllaSettings(given);
        TaskShare share = new TaskShare(
                requireNonNull(given.get("name")),
                Integer.parseInt(given.get(INDEX)),
                Integer.parseInt(given.get(COUNT)));
        TopicNames names = new TopicNames(settings.values().topicPrefix());
        CheckpointStore store = new CheckpointStore(context.offsetStorageReader(), share, names);
        checkpoints = store;
        opener = () -> new TaskLoop(settings, share, store, forbidden, metrics, clock);
    }

    /** Its records carry only offsets. */
    @Override
    public @Nullable List<SourceRecord> poll() throws InterruptedException {
        metrics.register(context);
        if (loop != null && loop.isOutdated()) {
            stop();
        }
        try {
            if (loop == null) {
                loop = requireNonNull(opener).get();
            }
            loop.work();
        } catch (KafkaUnavailableException | KafkaException e) {
            LOG.warn("Restarting from the checkpoints, with nothing lost: {}", e.getMessage());
            forbidden.note(e);
            stop();
            Thread.sleep(RETRY_MILLIS);
        }
        List<SourceRecord> records = requireNonNull(checkpoints).drain();
        return records.isEmpty() ? null : records;
    }

    @Override
    public void stop() {
        if (loop != null) {
            loop.close();
            loop = null;
        }
    }
}
