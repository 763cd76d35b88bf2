package io.tailrace.scylla;

import static java.util.Objects.requireNonNull;

import io.tailrace.pipeline.kafka.KafkaUnavailableException;
import io.tailrace.scylla.capture.TaskLoop;
import io.tailrace.scylla.config.ScyllaSettings;
import io.tailrace.scylla.config.TaskShare;
import io.tailrace.scylla.publish.ConnectOutbox;
import io.tailrace.scylla.task.SourceMetrics;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads its {@link TaskShare} of every listed table. It waits for a server that is away, and repeats are harmless. */
public final class ScyllaSourceTask extends SourceTask {
    static final String INDEX = "task.index";
    static final String COUNT = "task.count";

    private static final Logger LOG = LoggerFactory.getLogger(ScyllaSourceTask.class);
    private static final long RETRY_MILLIS = 1000;

    private final InstantSource clock = InstantSource.system();
    private final SourceMetrics metrics = new SourceMetrics();
    private volatile ConnectOutbox outbox = new ConnectOutbox();
    private @Nullable Supplier<TaskLoop> opener;
    private @Nullable TaskLoop pump;

    static String pluginVersion() {
        return Objects.requireNonNullElse(ScyllaSourceTask.class.getPackage().getImplementationVersion(), "unpackaged");
    }

    @Override
    public String version() {
        return pluginVersion();
    }

    @Override
    public void start(Map<String, String> given) {
        ExactlyOnceWorker.refuse();
        ScyllaSettings settings = new ScyllaSettings(given);
        TaskShare share = new TaskShare(
                requireNonNull(given.get("name")),
                Integer.parseInt(given.get(INDEX)),
                Integer.parseInt(given.get(COUNT)));
        metrics.start(clock);
        opener = () -> new TaskLoop(settings, share, context.offsetStorageReader(), outbox, metrics, clock);
    }

    @Override
    public @Nullable List<SourceRecord> poll() throws InterruptedException {
        metrics.register(context);
        if (pump != null && pump.isOutdated()) {
            pump.close();
            pump = null;
            // What is unsent is read again from the stored offsets, or made up for by a resync.
            outbox = new ConnectOutbox();
        }
        if (pump == null) {
            try {
                pump = requireNonNull(opener).get();
            } catch (KafkaUnavailableException e) {
                LOG.warn("{}", e.getMessage());
                Thread.sleep(RETRY_MILLIS);
                return null;
            }
        }
        pump.work();
        List<SourceRecord> records = outbox.drain();
        return records.isEmpty() ? null : records;
    }

    @Override
    public void commitRecord(SourceRecord record, @Nullable RecordMetadata metadata) {
        outbox.acknowledge(record, metadata);
    }

    @Override
    public void stop() {
        if (pump != null) {
            pump.close();
        }
    }
}
