package io.tailrace.bench.measure;

import java.util.List;

/** What some processes spent on a number of writes. */
public record Cost(double cpuSeconds, double seconds, long writes) {
    /** Counts from when it is made. */
    public static final class Meter {
        private final List<? extends Usage> processes;
        private final double cpuBefore;
        private final long start = System.nanoTime();

        public Meter(List<? extends Usage> processes) {
            this.processes = processes;
            this.cpuBefore = cpuSeconds();
        }

        public Cost stop(long writes) {
            double seconds = Waits.secondsSince(start);
            return new Cost(cpuSeconds() - cpuBefore, seconds, writes);
        }

        private double cpuSeconds() {
            return processes.stream().mapToDouble(Usage::cpuSeconds).sum();
        }
    }

    public double cpuPer100k() {
        return cpuSeconds * 100_000 / writes;
    }

    public double perSecond() {
        return writes / seconds;
    }

    public double percentOfCore() {
        return 100 * cpuSeconds / seconds;
    }
}
