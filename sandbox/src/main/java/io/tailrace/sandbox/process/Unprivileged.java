package io.tailrace.sandbox.process;

import com.sun.security.auth.module.UnixSystem;
import io.tailrace.support.process.ChildProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * Lets root run a server that refuses root. A user namespace hides that it is root and still lets it reach any folder.
 * Containers often forbid those: there it runs as nobody, who must be able to enter the sandbox's folder.
 */
public final class Unprivileged {
    private static final int NOBODY = 65534;
    /** With no mapped user, a JVM cannot attach an agent to itself, as Elasticsearch does. */
    private static final String UNSHARE = "unshare --map-user=" + NOBODY + " --map-group=" + NOBODY;

    private Unprivileged() {}

    /** What to put before the server's command. Call it after writing the server's files. */
    public static List<String> prefix(Path folder) throws IOException, InterruptedException {
        if (new UnixSystem().getUid() != 0) {
            return List.of();
        }
        boolean isNobodys = Files.getAttribute(folder, "unix:uid").equals(NOBODY);
        if (!isNobodys && ChildProcess.quietly("sh", "-c", UNSHARE + " true").waitFor() == 0) {
            return List.of(UNSHARE.split(" ", -1));
        }
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path path : paths.toList()) {
                Files.setAttribute(path, "unix:uid", NOBODY, LinkOption.NOFOLLOW_LINKS);
            }
        }
        Path sandbox = folder.resolveSibling("");
        if (!sandbox.toFile().setExecutable(true, false)) {
            throw new IOException("cannot let the user nobody enter " + sandbox);
        }
        return List.of("setpriv", "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups");
    }
}
