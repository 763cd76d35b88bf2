package io.tailrace.it;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A bubblewrap command for a process that sees a read-only root with a shell and a JDK, and the folders that it is given. */
final class Jail {
    static final String JAVA_HOME = System.getProperty("java.home");

    private final List<String> options = new ArrayList<>();

    /** The user has no name, and owns what this JVM's user does. The network is the machine's, but only hosts names a host. */
    Jail(Path scratch, int user, String hosts) throws IOException {
        add("--unshare-user", "--uid", user, "--gid", user, "--proc", "/proc", "--dev", "/dev", "--chdir", "/");
        for (String system : List.of("/usr", "/bin", "/lib", "/lib64", "/etc/ssl", JAVA_HOME)) {
            add("--ro-bind-try", system, system);
        }
        try (Stream<Path> etc = Files.list(Path.of("/etc"))) {
            etc.filter(path -> path.toString().startsWith("/etc/java")).forEach(path -> add("--ro-bind", path, path));
        }
        add("--unshare-uts", "--hostname", "localhost");
        add(
                "--ro-bind",
                Files.writeString(scratch.resolve("hosts"), "127.0.0.1 localhost\n" + hosts + "\n"),
                "/etc/hosts");
        add("--ro-bind", Files.writeString(scratch.resolve("nsswitch.conf"), "hosts: files\n"), "/etc/nsswitch.conf");
    }

    Jail add(Object... more) {
        Stream.of(more).map(String::valueOf).forEach(options::add);
        return this;
    }

    List<String> command(List<String> inside) {
        return Stream.of(List.of("bwrap"), options, List.of("--remount-ro", "/"), inside)
                .flatMap(List::stream)
                .toList();
    }
}
