package io.tailrace.reconciler;

import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.control.Ring;
import java.time.Clock;
import java.util.function.BooleanSupplier;

/** The reconciler's own clock, and those of the nodes as far as one task has read their heartbeats. */
final class Clocks {
    private final Clock wall;
    private final Ring ring = new Ring();

    Clocks(Clock wall) {
        this.wall = wall;
    }

    void heartbeat(ControlRecord.Heartbeat beat) {
        ring.take(beat);
    }

    /** The nodes whose agents are waited for: none until the first heartbeat. */
    Ring ring() {
        return ring;
    }

    long millis() {
        return wall.millis();
    }

    /** Tells whether that long has passed since this call, or the clock has stepped back as far. */
    BooleanSupplier after(long millis) {
        long start = millis();
        return () -> Math.abs(millis() - start) >= millis;
    }

    long micros() {
        return wall.millis() * 1000;
    }

    long wallSecond() {
        return wall.millis() / 1000;
    }
}
