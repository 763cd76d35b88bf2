package io.tailrace.bench.rig;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The JVM options of our services, read from the launcher so that a peer can be given the very same. */
public final class Launcher {
    private static final Path SCRIPT = Rig.HOME.resolve("bin/tailrace");

    private Launcher() {}

    static List<String> options(String service) throws IOException {
        Matcher branch = Pattern.compile(service + "\\)\\s+defaults='(.+)'\\s+heap='(.+)'")
                .matcher(Files.readString(SCRIPT));
        if (!branch.find()) {
            throw new IllegalStateException("Cannot find the JVM options of the " + service + " in " + SCRIPT);
        }
        return List.of((branch.group(1) + " " + branch.group(2)).split(" ", -1));
    }

    /** For a peer that needs a heap of its own size. */
    public static String[] compilerAndCollector(String service) throws IOException {
        return options(service).stream()
                .filter(option -> !option.startsWith("-Xm") && !option.contains("RAM"))
                .toArray(String[]::new);
    }
}
