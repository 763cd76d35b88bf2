package io.tailrace.support.metrics;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalLong;

/** What the process costs, under the names that Prometheus's own clients use. It loads none of JMX. */
final class ProcessMetrics {
    private static final Path STATUS = Path.of("/proc/self/status");

    private ProcessMetrics() {}

    static void writeTo(Scrape scrape) {
        ProcessHandle.Info process = ProcessHandle.current().info();
        process.totalCpuDuration()
                .ifPresent(cpu -> scrape.counter("process_cpu_seconds_total", "User and system CPU time.")
                        .add(cpu.toMillis() / 1000.0));
        process.startInstant()
                .ifPresent(start -> scrape.gauge("process_start_time_seconds", "When the process started.")
                        .add(start.toEpochMilli() / 1000.0));
        residentKibibytes()
                .ifPresent(size -> scrape.gauge("process_resident_memory_bytes", "Resident memory.")
                        .add(size * 1024.0));
        Runtime jvm = Runtime.getRuntime();
        scrape.gauge("jvm_memory_used_bytes", "The heap in use, garbage included.")
                .add((double) (jvm.totalMemory() - jvm.freeMemory()), "area", "heap");
        scrape.gauge("jvm_memory_max_bytes", "The heap's limit.").add((double) jvm.maxMemory(), "area", "heap");
    }

    private static OptionalLong residentKibibytes() {
        try {
            return Files.readAllLines(STATUS, StandardCharsets.ISO_8859_1).stream()
                    .filter(line -> line.startsWith("VmRSS:"))
                    .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                    .findFirst();
        } catch (IOException notLinux) {
            return OptionalLong.empty();
        }
    }
}
