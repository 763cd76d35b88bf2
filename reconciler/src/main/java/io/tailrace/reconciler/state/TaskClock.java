package io.tailrace.reconciler.state;

import io.tailrace.events.Cause;
import io.tailrace.reconciler.store.Trigger;
import io.tailrace.support.clocks.Interval;
import java.time.Duration;
import java.time.InstantSource;
import java.util.function.BooleanSupplier;

/** The reconciler's own clock, and those of the nodes as far as one task has read their heartbeats. */
public record TaskClock(InstantSource wall, SourceProgress sources) {
    public long millis() {
        return wall.millis();
    }

    public long micros() {
        return wall.millis() * 1000;
    }

    public long wallSecond() {
        return wall.millis() / 1000;
    }

    public Trigger trigger(Cause cause) {
        return new Trigger(cause, micros());
    }

    /** Starts a time box. The answer tells whether its time is up. */
    public BooleanSupplier after(Duration length) {
        long start = millis();
        return () -> Interval.hasElapsed(length, start, millis());
    }
}
