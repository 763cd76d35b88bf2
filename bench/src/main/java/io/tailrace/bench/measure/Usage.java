package io.tailrace.bench.measure;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** What a process has used so far, as Linux accounts for it. */
@FunctionalInterface
public interface Usage {
    int TICKS_PER_SECOND = 100;

    long pid();

    /** User and system time, with that of its children, living or not. */
    default double cpuSeconds() {
        Stream<ProcessHandle> children = ProcessHandle.of(pid()).orElseThrow().descendants();
        return (double) (ticks(pid())
                        + children.mapToLong(child -> ticks(child.pid())).sum())
                / TICKS_PER_SECOND;
    }

    default double peakMegabytes() throws IOException {
        return Files.readAllLines(Path.of("/proc/" + pid() + "/status")).stream()
                .filter(line -> line.startsWith("VmHWM:"))
                .mapToDouble(line -> Long.parseLong(line.replaceAll("\\D", "")) * 1024 / 1e6)
                .sum();
    }

    private static long ticks(long pid) {
        try {
            String stat = Files.readString(Path.of("/proc/" + pid + "/stat"));
            // After the name, which may hold spaces, come eleven fields and then the four times.
            return Stream.of(stat.substring(stat.lastIndexOf(") ") + 2).split(" ", -1))
                    .skip(11)
                    .limit(4)
                    .mapToLong(Long::parseLong)
                    .sum();
        } catch (IOException gone) {
            return 0;
        }
    }
}
