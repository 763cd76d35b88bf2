package io.tailrace.sink.common.spi;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.connect.errors.ConnectException;

/** Runs long work on a place in the background, so that only that place's table waits for it. */
public final class BackgroundJobs implements AutoCloseable {
    /** Long enough for a small table, which then need not pause. */
    private static final long FIRST_WAIT_MILLIS = 1500;

    private final Map<String, FutureTask<Void>> jobs = new HashMap<>();

    /**
     * Starts the work, unless the place has a job. Once a job has ended, this returns or throws its failure. That job may
     * be an earlier one, so the caller looks at the target again.
     *
     * @throws TableBlockedException with the reason, while the job runs
     */
    public void await(String place, String reason, Runnable work) {
        boolean isNew = !jobs.containsKey(place);
        FutureTask<Void> job = jobs.computeIfAbsent(place, absent -> start(work));
        try {
            job.get(isNew ? FIRST_WAIT_MILLIS : 0, TimeUnit.MILLISECONDS);
            jobs.remove(place);
        } catch (ExecutionException e) {
            jobs.remove(place);
            throw e.getCause() instanceof RuntimeException failure ? failure : new ConnectException(e.getCause());
        } catch (TimeoutException e) {
            throw new TableBlockedException(reason);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TableBlockedException(reason);
        }
    }

    /** For a place that needs no work, because another task was first: its job's failure would be stale. */
    public void forget(String place) {
        jobs.computeIfPresent(place, (unused, job) -> job.isDone() ? null : job);
    }

    private static FutureTask<Void> start(Runnable work) {
        FutureTask<Void> job = new FutureTask<>(work, null);
        Thread thread = new Thread(job, Thread.currentThread().getName() + "-job");
        thread.setDaemon(true);
        thread.start();
        return job;
    }

    @Override
    public void close() {
        jobs.values().forEach(job -> job.cancel(true));
    }
}
