package io.tailrace.it.faults;

import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneId;

/** Prints what happens, with the time of day, by which to find it in the processes' logs. */
final class Timeline {
    private final long began = System.nanoTime();

    void note(String what) {
        System.out.printf(
                "%tT %4d s  %s%n",
                LocalTime.now(ZoneId.systemDefault()), elapsed().toSeconds(), what);
    }

    Duration elapsed() {
        return Duration.ofNanos(System.nanoTime() - began);
    }
}
