package io.tailrace.reconciler.resync;

import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.reconciler.process.Environment;
import org.jspecify.annotations.Nullable;

/** The control topic as it is now, for a task that may lag behind it. Its consumer lives only while it is in use. */
final class ControlLookup implements AutoCloseable {
    private static final long IDLE_MILLIS = 5_000;

    private final Environment environment;
    private @Nullable ControlLog log;
    private long usedAt;

    ControlLookup(Environment environment) {
        this.environment = environment;
    }

    ControlLog now() {
        if (log == null) {
            log = ControlLog.read(environment.settings());
        } else {
            log.catchUp();
        }
        usedAt = environment.clock().millis();
        return log;
    }

    void closeIfIdle() {
        if (Math.abs(environment.clock().millis() - usedAt) >= IDLE_MILLIS) {
            close();
        }
    }

    @Override
    public void close() {
        if (log != null) {
            log.close();
            log = null;
        }
    }
}
