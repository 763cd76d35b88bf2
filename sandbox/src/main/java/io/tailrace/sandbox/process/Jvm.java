package io.tailrace.sandbox.process;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Command lines for JVMs that must start quickly and share a small machine. */
public final class Jvm {
    /** Set by benchmarks, whose servers run long enough to repay the optimizing compiler. */
    private static final String OPTIMIZED = "tailrace.sandbox.optimized";

    private Jvm() {}

    public static List<String> flags(int heapMegabytes) {
        String compilers = "-XX:TieredStopAtLevel=" + (Boolean.getBoolean(OPTIMIZED) ? 4 : 1);
        return List.of("-Xmx" + heapMegabytes + "m", "-XX:+UseSerialGC", compilers, "-XX:-UsePerfData");
    }

    /** Native libraries are unpacked in the temporary folder, and a killed JVM leaves them there: give it its own. */
    public static ProcessBuilder command(Path folder, int heapMegabytes, List<String> arguments) throws IOException {
        return command(Installation.javaHome(), folder, heapMegabytes, arguments);
    }

    public static ProcessBuilder command(Path javaHome, Path folder, int heapMegabytes, List<String> arguments)
            throws IOException {
        List<String> command = new ArrayList<>();
        command.add(javaHome.resolve("bin/java").toString());
        command.add("-Djava.io.tmpdir=" + Files.createDirectories(folder.resolve("tmp")));
        command.add("-Djava.net.preferIPv4Stack=true");
        command.add("-XX:+ExitOnOutOfMemoryError");
        command.addAll(flags(heapMegabytes));
        command.addAll(arguments);
        return new ProcessBuilder(command);
    }

    public static List<Path> jars(String server) throws IOException {
        Path folder = Installation.server(server);
        return Stream.of(Files.readString(folder.resolve("classpath")).strip().split(":", -1))
                .map(jar -> folder.resolve(jar).normalize())
                .sorted()
                .toList();
    }

    /** The class path goes in the environment, because Java cannot read back a command line of over 4 KiB. */
    public static ProcessBuilder withClassPath(String server, ProcessBuilder command) throws IOException {
        command.environment()
                .put("CLASSPATH", jars(server).stream().map(Path::toString).collect(Collectors.joining(":")));
        return command;
    }
}
