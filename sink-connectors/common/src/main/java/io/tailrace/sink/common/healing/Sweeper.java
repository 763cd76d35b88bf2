package io.tailrace.sink.common.healing;

import io.tailrace.sink.common.spi.TargetStore;
import io.tailrace.sink.common.spi.TargetUnavailableException;
import io.tailrace.sink.common.state.ReplayRecord;
import io.tailrace.sink.common.state.TopicRecords;
import io.tailrace.sink.common.worker.SinkMetrics;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Ends the replays of the topics whose first partition the task has. Their sweeps run one at a time on another thread. */
final class Sweeper {
    private record Job(ReplayRecord replay, Future<Set<String>> work) {}

    private final Supplier<TargetStore> stores;
    private final boolean mayRemove;
    private final SinkMetrics metrics;
    private final Map<String, Job> jobs = new HashMap<>();
    private final Map<String, String> failures = new HashMap<>();
    private final ExecutorService thread = Executors.newSingleThreadExecutor(work -> {
        Thread own = new Thread(work, Thread.currentThread().getName() + "-sweeper");
        own.setDaemon(true);
        return own;
    });

    /** @param mayRemove if not, a sweep only finds out whether it would */
    Sweeper(Supplier<TargetStore> stores, boolean mayRemove, SinkMetrics metrics) {
        this.mayRemove = mayRemove;
        this.stores = stores;
        this.metrics = metrics;
    }

    /** Takes an unfinished replay a step further, and returns its record; null if that has been replaced. */
    @Nullable
    ReplayRecord advance(TopicRecords state, ReplayRecord replay, long now) {
        Job job = jobs.get(replay.topic());
        if (job != null && !job.replay().id().equals(replay.id())) {
            cancel(replay.topic());
        } else if (job != null) {
            Set<String> unswept = job.work().isDone() ? result(job) : null;
            return unswept == null ? replay : finish(state, job.replay(), unswept);
        }
        if (!state.isAnswered(replay)) {
            return replay;
        }
        if (replay.stale().isEmpty()) {
            return finish(state, replay, Set.of());
        }
        jobs.put(replay.topic(), new Job(replay, thread.submit(() -> {
            try (TargetStore store = stores.get()) {
                return new TopicSweep(new TopicRecords(store, state.key()), replay, mayRemove, metrics).run(now);
            }
        })));
        return replay;
    }

    /** Not if a place has been added meanwhile. */
    private static @Nullable ReplayRecord finish(TopicRecords state, ReplayRecord swept, Set<String> unswept) {
        return state.update(swept.id(), held -> held.stale().equals(swept.stale()) ? held.finished(unswept) : held);
    }

    /** Null if it has failed. */
    private @Nullable Set<String> result(Job job) {
        String topic = job.replay().topic();
        jobs.remove(topic);
        failures.remove(topic);
        try {
            return job.work().get();
        } catch (ExecutionException e) {
            Throwable cause = Objects.requireNonNull(e.getCause());
            if (cause instanceof ConnectException
                    || cause instanceof TargetUnavailableException
                    || cause instanceof UncheckedIOException) {
                failures.put(topic, "Cannot remove the rows that the topic lacks. " + cause.getMessage());
            } else if (!(cause instanceof CancellationException)) {
                throw new ConnectException("The sweep of " + topic + " has failed.", cause);
            }
            return null;
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    /** Why the topic's last sweep failed; empty if it did not. */
    String failure(String topic) {
        return failures.getOrDefault(topic, "");
    }

    void cancel(String topic) {
        failures.remove(topic);
        Job job = jobs.remove(topic);
        if (job != null) {
            job.work().cancel(true);
        }
    }

    void close() {
        thread.shutdownNow();
    }
}
