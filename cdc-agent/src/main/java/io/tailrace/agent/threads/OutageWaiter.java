package io.tailrace.agent.threads;

import io.tailrace.support.errors.UnavailableException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Waits for servers that are unavailable, until the agent is told to stop. */
public final class OutageWaiter {
    private static final Logger LOG = LoggerFactory.getLogger(OutageWaiter.class);
    private static final Duration RETRY = Duration.ofSeconds(1);
    private static final int TRIES_PER_WARNING = 30;

    private final CountDownLatch stop = new CountDownLatch(1);
    private volatile @Nullable String present;

    /** For commands, which report an outage at once. */
    public static OutageWaiter notWaitedFor() {
        OutageWaiter outages = new OutageWaiter();
        outages.stop();
        return outages;
    }

    /** The request's answer, whenever it comes. Once stopping, the request's failure is thrown. */
    public <T> T await(Supplier<T> request) {
        for (int tries = 0; ; tries++) {
            try {
                T answer = request.get();
                if (tries > 0) {
                    present = null;
                    LOG.info("The server answers again");
                }
                return answer;
            } catch (UnavailableException e) {
                present = e.getMessage();
                if (!isStopping() && tries % TRIES_PER_WARNING == 0) {
                    LOG.warn("{} The agent waits, and changes stay on the node.", e.getMessage());
                }
                pause(RETRY);
                if (isStopping()) {
                    throw e;
                }
            }
        }
    }

    /** What is being waited for now. Any thread may ask. */
    public Optional<String> present() {
        return Optional.ofNullable(present);
    }

    /** Sleeps, but not past a request to stop. An interrupt is such a request. */
    public void pause(Duration duration) {
        try {
            if (stop.await(duration.toMillis(), TimeUnit.MILLISECONDS)) {
                LOG.debug("Woken to stop");
            }
        } catch (InterruptedException e) {
            stop();
        }
    }

    public void stop() {
        stop.countDown();
    }

    public boolean isStopping() {
        return stop.getCount() == 0;
    }
}
