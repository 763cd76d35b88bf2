package io.tailrace.bench;

import java.util.List;

/** What some processes spent on a number of writes. */
record Cost(double cpuSeconds, double seconds, long writes) {
    /** Counts from when it is made. */
    static final class Meter {
        private final List<? extends Usage> processes;
        private final double cpuBefore;
        private final long start = System.nanoTime();

        Meter(List<? extends Usage> processes) {
            this.processes = processes;
            this.cpuBefore = cpuSeconds();
        }

        Cost stop(long writes) {
            double seconds = Waits.secondsSince(start);
            return new Cost(cpuSeconds() - cpuBefore, seconds, writes);
        }

        private double cpuSeconds() {
            return processes.stream().mapToDouble(Usage::cpuSeconds).sum();
        }
    }

    double cpuPer100k() {
        return cpuSeconds * 100_000 / writes;
    }

    double perSecond() {
        return writes / seconds;
    }

    double percentOfCore() {
        return 100 * cpuSeconds / seconds;
    }
}
