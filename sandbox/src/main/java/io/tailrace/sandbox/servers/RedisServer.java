package io.tailrace.sandbox.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.sandbox.layout.Part;
import io.tailrace.sandbox.layout.SandboxLayout;
import io.tailrace.sandbox.layout.SandboxLayout.Port;
import io.tailrace.sandbox.process.Installation;
import io.tailrace.sandbox.process.SandboxException;
import io.tailrace.support.process.ChildProcess;
import io.tailrace.support.process.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Redis or Valkey from the PATH, or else the build that Maven fetched. It syncs every write before it answers. */
public final class RedisServer extends Server {
    /** Before 6.2, Redis always overwrites its command line, by which {@code ChildProcess} knows it. */
    private static final Pattern TOO_OLD = Pattern.compile(" v=([0-5]\\.|6\\.[01]\\.)");

    private final Map<String, String> overrides;

    public RedisServer(SandboxLayout layout, Map<String, String> overrides) {
        super(Part.REDIS, layout, Port.REDIS);
        this.overrides = overrides;
    }

    @Override
    public ProcessBuilder prepare() throws IOException, InterruptedException {
        Map<String, String> settings = new LinkedHashMap<>();
        settings.put("bind", SandboxLayout.HOST);
        settings.put("port", String.valueOf(layout.port(Port.REDIS)));
        settings.put("set-proc-title", "no");
        settings.put("save", "\"\"");
        settings.put("appendonly", "yes");
        settings.put("appendfsync", "always");
        settings.putAll(overrides);
        Path file = TextFiles.writeLines(folder.resolve("redis.conf"), settings, " ");
        ProcessBuilder command = new ProcessBuilder(program(), file.toString());
        // Redis does not start under a locale that is not installed.
        command.environment().put("LC_ALL", "C");
        return command;
    }

    private String program() throws IOException, InterruptedException {
        for (String installed : List.of("redis-server", "valkey-server")) {
            if (ChildProcess.isOnPath(installed) && isRecent(installed)) {
                return installed;
            }
        }
        // It is not copied: a child that another thread forks meanwhile would hold the copy open, and so unrunnable.
        Path packaged = Installation.serverFile(name, "redis-server-*");
        if (!Files.isExecutable(packaged) || !isRecent(packaged.toString())) {
            throw new SandboxException("the packaged Redis does not run on this machine."
                    + " Put redis-server 6.2 or later, or valkey-server, on the PATH.");
        }
        return packaged.toString();
    }

    private static boolean isRecent(String program) throws IOException, InterruptedException {
        Process asked = new ProcessBuilder(program, "--version")
                .redirectErrorStream(true)
                .start();
        String version = new String(asked.getInputStream().readAllBytes(), UTF_8);
        return asked.waitFor() == 0 && !TOO_OLD.matcher(version).find();
    }

    @Override
    public boolean isReady() throws IOException {
        return process.hasLogged("Ready to accept connections");
    }

    @Override
    Optional<String> sinkUrl() {
        return Optional.of(endpoints.redis());
    }
}
