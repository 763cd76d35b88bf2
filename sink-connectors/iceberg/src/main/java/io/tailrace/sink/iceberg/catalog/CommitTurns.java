package io.tailrace.sink.iceberg.catalog;

import io.tailrace.support.clocks.Deadline;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.kafka.common.errors.InterruptException;

/**
 * Shares a table's commits among its writers, who know nothing of each other. A commit fails if another lands while it is staged, so
 * a quick writer could starve a slow one. Each therefore rests after a commit, for longer the more tasks there are.
 */
public final class CommitTurns {
    private static final int MOST_TRIES = 100;
    private static final long LONGEST_PAUSE_MILLIS = 250;

    /** For each other task, in times that the own commit took to write its metadata. */
    private static final int REST = 4;

    private final Lock turn = new ReentrantLock(true);
    private final int otherTasks;
    private volatile Deadline rested = Deadline.after(Duration.ZERO);

    public CommitTurns(int tasks) {
        otherTasks = tasks - 1;
    }

    void committed(Duration took) {
        rested = Deadline.after(took.multipliedBy((long) REST * otherTasks));
    }

    /** As {@link #untilCommitted}, after the rest. A task's own commits and compactions wait for each other, and so undo no work. */
    public <T> T take(Supplier<T> work) {
        turn.lock();
        try {
            sleep(TimeUnit.NANOSECONDS.toMillis(Math.max(0, rested.remainingNanos())));
            return untilCommitted(work);
        } finally {
            turn.unlock();
        }
    }

    /** Repeats the work while other writers commit first, after short random pauses. */
    public static <T> T untilCommitted(Supplier<T> work) {
        for (int tries = 1; ; tries++) {
            try {
                return work.get();
            } catch (CommitFailedException e) {
                if (tries == MOST_TRIES) {
                    throw e;
                }
            }
            sleep(ThreadLocalRandom.current().nextLong(Math.min(LONGEST_PAUSE_MILLIS, 10L * tries)));
        }
    }

    private static void sleep(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }
}
