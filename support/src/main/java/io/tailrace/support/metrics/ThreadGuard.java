package io.tailrace.support.metrics;

import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ends the process, with status 1, when any of its threads dies. A service that lacks a thread would look alive and leave
 * some work undone, whereas a new process goes on from what was stored.
 */
public final class ThreadGuard {
    private static final Logger LOG = LoggerFactory.getLogger(ThreadGuard.class);
    private static final Duration PERIOD = Duration.ofSeconds(1);

    /** For the shutdown hooks, which may wait for the very thread that died. */
    private static final Duration FAREWELL = Duration.ofSeconds(30);

    private static final int FAILED = 1;

    private final CountDownLatch death = new CountDownLatch(1);
    private final Thread.UncaughtExceptionHandler handler = this::died;

    private ThreadGuard() {}

    /** Once for a process, from its main thread. It covers the threads that are started later too. */
    public static void install() {
        ThreadGuard guard = new ThreadGuard();
        Thread.setDefaultUncaughtExceptionHandler(guard.handler);
        Thread watch = new Thread(guard::watch, "thread-guard");
        watch.setDaemon(true);
        watch.start();
    }

    private void died(Thread thread, Throwable cause) {
        try {
            LOG.error("The thread {} has died, so the process ends. Start it again.", thread.getName(), cause);
        } finally {
            death.countDown();
            // The main thread may have been the last that kept the JVM alive, with status 0.
            Thread exit = new Thread(() -> System.exit(FAILED), "exit");
            exit.setDaemon(false);
            exit.start();
        }
    }

    private void watch() {
        try {
            do {
                adoptKafkaThreads();
            } while (!death.await(PERIOD.toMillis(), TimeUnit.MILLISECONDS));
            Thread.sleep(FAREWELL.toMillis());
            Runtime.getRuntime().halt(FAILED);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Kafka's clients give their threads a handler that only logs. */
    private void adoptKafkaThreads() {
        Thread[] threads = new Thread[2 * Thread.activeCount()];
        Arrays.stream(threads, 0, Thread.enumerate(threads))
                .filter(ThreadGuard::isOfKafka)
                .forEach(thread -> thread.setUncaughtExceptionHandler(handler));
    }

    /** By its simple name, since the class is no part of Kafka's API, and has changed packages. */
    private static boolean isOfKafka(Thread thread) {
        for (Class<?> type = thread.getClass(); type != null; type = type.getSuperclass()) {
            if (type.getSimpleName().equals("KafkaThread")) {
                return true;
            }
        }
        return false;
    }
}
