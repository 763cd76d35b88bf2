package io.tailrace.it.faults;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.core.ConditionFactory;

/** Waits that outlast other faults: a server that is asked may be away, so an exception means "not yet". */
final class Patience {
    static final Duration LIMIT = Duration.ofMinutes(4);

    private Patience() {}

    static void until(String what, Callable<Boolean> condition) {
        every(Duration.ofMillis(200), what).until(condition);
    }

    /** For the moment at which to strike. */
    static void watch(String what, Callable<Boolean> condition) {
        every(Duration.ofMillis(10), what).until(condition);
    }

    /** The first answer that the request gets. */
    static <T> T get(String what, Callable<T> request) {
        return every(Duration.ofMillis(200), what).until(request, answer -> true);
    }

    private static ConditionFactory every(Duration interval, String what) {
        return await(what)
                .atMost(LIMIT)
                .pollDelay(Duration.ZERO)
                .pollInterval(interval)
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .ignoreExceptionsInstanceOf(Exception.class);
    }
}
