package io.tailrace.bench.lake;

import io.tailrace.bench.measure.Waits;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.LongSupplier;
import org.apache.kafka.connect.sink.SinkConnector;
import org.apache.kafka.connect.sink.SinkTask;

/** The real task of our Iceberg sink, on a thread of this JVM and on the real clock, with no server at all. */
public final class EmbeddedSink implements AutoCloseable {
    private final Lake lake;
    private final FutureTask<Boolean> running;
    private volatile LongSupplier writes;
    private volatile boolean isClosed;

    /** @param own the settings that are to differ from the defaults */
    public EmbeddedSink(Lake lake, OrderHistory history, Map<String, String> own, long firstWrites) {
        this.lake = lake;
        this.writes = () -> firstWrites;
        Map<String, String> settings = new HashMap<>(LakeSinks.ours(lake));
        settings.putAll(own);
        settings.put("name", String.valueOf(lake.folder().getFileName()));
        settings.put("topics", StandInTopic.NAME);
        running = new FutureTask<>(() -> run(settings, new StandInTopic(history)), true);
        Thread thread = new Thread(running, "sink-task");
        thread.setDaemon(true);
        thread.start();
    }

    private void run(Map<String, String> settings, StandInTopic topic) {
        try {
            SinkConnector connector = Class.forName(LakeSinks.OURS)
                    .asSubclass(SinkConnector.class)
                    .getConstructor()
                    .newInstance();
            connector.start(settings);
            SinkTask task = (SinkTask) connector.taskClass().getConstructor().newInstance();
            topic.grow(System.currentTimeMillis(), writes.getAsLong());
            try (StandInWorker worker =
                    new StandInWorker(task, connector.taskConfigs(1).get(0), topic)) {
                while (!isClosed) {
                    topic.grow(System.currentTimeMillis(), writes.getAsLong());
                    worker.turn();
                }
            }
        } catch (ReflectiveOperationException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    /** From now on the topic gains writes at this rate, until it has so many in all. */
    public void feed(long perSecond, long total) {
        long first = writes.getAsLong();
        long start = System.nanoTime();
        writes = () -> Math.min(total, first + (long) (perSecond * Waits.secondsSince(start)));
    }

    /** The topic gains so many writes at once, and no more after them. */
    public void add(long more) {
        long total = writes.getAsLong() + more;
        writes = () -> total;
    }

    /** Whether the table's watermark says that it has all that the topic had at this time. Throws if the task has failed. */
    public boolean hasCommitted(Instant time) throws Exception {
        if (running.isDone()) {
            running.get();
        }
        return lake.current().watermark().isAfter(time);
    }

    /** Waits until the table has all that the topic has now. */
    public void awaitCommit() throws Exception {
        Instant now = Instant.now();
        Waits.until("a commit in " + lake.folder(), () -> hasCommitted(now));
    }

    @Override
    public void close() throws ExecutionException, InterruptedException {
        isClosed = true;
        running.get();
    }
}
