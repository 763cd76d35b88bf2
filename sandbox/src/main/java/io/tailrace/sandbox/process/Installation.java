package io.tailrace.sandbox.process;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Finds the servers and the packaged distribution. */
public final class Installation {
    private static final String HOME_PROPERTY = "tailrace.home";
    private static final String ONLY_FOR_TESTS = "opensearch|.*-[0-9.]+";

    private Installation() {}

    /** The distribution, with its bin, lib, plugins and servers. Its own launcher sets the property. */
    public static Path home() {
        String home = System.getProperty(HOME_PROPERTY);
        if (home == null) {
            throw new SandboxException("The agent, the reconciler and Connect run from the packaged distribution."
                    + " Run `mvn package`, and set -D" + HOME_PROPERTY + " to cli/target/tailrace.");
        }
        return Path.of(home).toAbsolutePath().normalize();
    }

    /** One server's files: the distribution's, or for a test that needs more than is packaged, the build's. */
    static Path server(String name) {
        boolean isPackaged = System.getProperty(HOME_PROPERTY) != null && !name.matches(ONLY_FOR_TESTS);
        Path folder = (isPackaged ? home().resolve("servers") : serversOfBuild()).resolve(name);
        if (!Files.isDirectory(folder)) {
            throw new SandboxException(
                    folder
                            + " is missing. Run `mvn package` to fetch the servers, or see docs/internals/testing.md for those of tests.");
        }
        return folder;
    }

    public static Path serverFile(String name, String glob) throws IOException {
        List<Path> found = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(server(name), glob)) {
            files.forEach(found::add);
        }
        if (found.size() != 1) {
            throw new SandboxException(server(name) + " should hold one " + glob + ". Run `mvn clean package`.");
        }
        return found.get(0);
    }

    private static Path serversOfBuild() {
        try {
            Path code = Path.of(Installation.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI());
            return code.resolveSibling("../servers/target").normalize();
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }

    public static Path javaHome() {
        return Path.of(System.getProperty("java.home"));
    }
}
