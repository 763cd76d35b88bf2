package io.tailrace.support.process;

import io.tailrace.support.errors.SetupException;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One operating system process, which this JVM or an earlier one launched, with its log and its pid file. */
public final class ChildProcess {
    private static final int TAIL_LINES = 20;
    private static final int TAIL_BYTES = 64 * 1024;

    private final Path folder;
    private final Path log;
    private final Path pidFile;
    private volatile @Nullable Process launched;
    private volatile long logStart;
    private volatile Map<String, String> environment = Map.of();

    public ChildProcess(Path folder, Path log) {
        this.folder = folder;
        this.log = log;
        this.pidFile = folder.resolve("pid");
    }

    public Path log() {
        return log;
    }

    public void environment(Map<String, String> variables) {
        environment = Map.copyOf(variables);
    }

    /** From now on, earlier runs' output is not this run's. */
    public void beginRun() throws IOException {
        Files.createDirectories(folder);
        Files.createDirectories(log.resolveSibling(""));
        logStart = TextFiles.size(log);
    }

    /** The process gets its own session, so that a terminal's Ctrl-C or hang-up reaches only its owner. */
    public Process launch(ProcessBuilder command) throws IOException {
        if (isOnPath("setsid")) {
            command.command().add(0, "setsid");
        }
        command.environment().putAll(environment);
        Process process = command.directory(folder.toFile())
                .redirectInput(new File("/dev/null"))
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(log.toFile()))
                .start();
        launched = process;
        TextFiles.replace(pidFile, process.pid() + "\n");
        return process;
    }

    /** Runs a preparatory step. If the wait is interrupted, the step is what {@link #find} finds. */
    public void runToEnd(String step, ProcessBuilder command) throws IOException, InterruptedException {
        int status = launch(command).waitFor();
        if (status != 0) {
            throw new IOException(step + " exited with status " + status);
        }
    }

    /** For a short command whose output does not matter. */
    public static Process quietly(String... command) throws IOException {
        return new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(Redirect.DISCARD)
                .start();
    }

    /** The parent goes first, so that it makes no child meanwhile. A child may end before its turn. */
    public void signal(String name) {
        ProcessHandle parent = find().orElseThrow(() ->
                new SetupException(folder.getFileName() + " is not running: " + describeExit() + "." + quoteLog()));
        signal(name, List.of(parent));
        signal(name, parent.descendants().toList());
    }

    private static void signal(String name, List<ProcessHandle> processes) {
        if (processes.isEmpty()) {
            return;
        }
        String pids = processes.stream().map(each -> Long.toString(each.pid())).collect(Collectors.joining(" "));
        try {
            quietly("sh", "-c", "kill -" + name + " " + pids).onExit().join();
        } catch (IOException e) {
            throw new SetupException("Cannot run sh to send SIG" + name + ": " + e.getMessage(), e);
        }
    }

    public Optional<ProcessHandle> find() {
        Process process = launched;
        if (process != null && process.isAlive()) {
            return Optional.of(process.toHandle());
        }
        try {
            return ProcessHandle.of(Long.parseLong(Files.readString(pidFile).strip()))
                    .filter(this::isOurs);
        } catch (IOException | NumberFormatException e) {
            return Optional.empty();
        }
    }

    /** A pid may have passed to a stranger, whose command line does not name our folder. A zombie has none. */
    private boolean isOurs(ProcessHandle handle) {
        return handle.info().commandLine().orElse("").contains(folder + "/");
    }

    public String describeExit() {
        Process process = launched;
        return process == null || process.isAlive() ? "it exited" : "it exited with status " + process.exitValue();
    }

    /** A process that an earlier command left running counts as having said it: that command waited for it. */
    public boolean hasLogged(String text) throws IOException {
        return launched == null || TextFiles.readFrom(log, logStart).contains(text);
    }

    /** A sentence and indented lines to end an error with, or nothing if this run has written nothing. */
    public String quoteLog() {
        List<String> tail = tail();
        return tail.isEmpty() ? "" : " The end of " + log + ":\n  " + String.join("\n  ", tail);
    }

    /** The last lines of this run, without stack frames, which would crowd out the cause. */
    private List<String> tail() {
        try {
            List<String> lines = TextFiles.readFrom(log, Math.max(logStart, TextFiles.size(log) - TAIL_BYTES))
                    .lines()
                    .filter(line -> !line.isBlank() && !line.startsWith("\tat ") && !line.startsWith("\t... "))
                    .map(line -> line.length() > 400 ? line.substring(0, 400) + "..." : line)
                    .toList();
            return lines.subList(Math.max(0, lines.size() - TAIL_LINES), lines.size());
        } catch (IOException e) {
            return List.of();
        }
    }

    public static boolean isOnPath(String program) {
        return Stream.of(System.getenv().getOrDefault("PATH", "").split(":", -1))
                .anyMatch(folder -> Files.isExecutable(Path.of(folder, program)));
    }
}
