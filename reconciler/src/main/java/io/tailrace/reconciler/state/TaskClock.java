package io.tailrace.reconciler.state;

import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.control.Ring;
import java.time.Clock;
import java.util.function.BooleanSupplier;

/** The reconciler's own clock, and those of the nodes as far as one task has read their heartbeats. */
public final class TaskClock {
    private final Clock wall;
    private final Ring ring = new Ring();

    public TaskClock(Clock wall) {
        this.wall = wall;
    }

    public void heartbeat(ControlRecord.Heartbeat beat) {
        ring.take(beat);
    }

    /** The nodes whose agents are waited for: none until the first heartbeat. */
    public Ring ring() {
        return ring;
    }

    public long millis() {
        return wall.millis();
    }

    /** Tells whether that long has passed since this call, or the clock has stepped back as far. */
    public BooleanSupplier after(long millis) {
        long start = millis();
        return () -> Math.abs(millis() - start) >= millis;
    }

    public long micros() {
        return wall.millis() * 1000;
    }

    public long wallSecond() {
        return wall.millis() / 1000;
    }
}
