package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A command, run as a user would run it. Closing it ends it, if it has not ended. */
final class Run implements AutoCloseable {
    record Result(int status, String out, String err) {
        Result assertStatus(int expected) {
            assertThat(status).as("the exit status, after:%n%s%s", out, err).isEqualTo(expected);
            return this;
        }

        /** The error of a command that refused its input with one line, and so with no stack trace. */
        String onlyError() {
            assertStatus(2);
            assertThat(err).startsWith("tailrace: ").hasLineCount(1);
            return err;
        }
    }

    private final Process process;
    private final Path out;
    private final Path err;

    /** The scratch folder takes the output, and is the command's temporary folder. */
    Run(Path scratch, List<String> command) throws IOException {
        this(scratch, command, "");
    }

    private Run(Path scratch, List<String> command, String javaOptions) throws IOException {
        out = Files.createTempFile(scratch, "out", ".txt");
        err = Files.createTempFile(scratch, "err", ".txt");
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectOutput(out.toFile()).redirectError(err.toFile());
        builder.environment().put("TAILRACE_JAVA_OPTS", javaOptions + " -Djava.io.tmpdir=" + scratch);
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        // The JVM announces these on standard error.
        builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        process = builder.start();
    }

    static Run start(Path scratch, Object... arguments) throws IOException {
        return startWithHeap(scratch, "512m", arguments);
    }

    static Run startWithHeap(Path scratch, String heap, Object... arguments) throws IOException {
        return startWithOptions(scratch, "-Xmx" + heap, arguments);
    }

    static Run startWithOptions(Path scratch, String javaOptions, Object... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(System.getProperty("tailrace.home") + "/bin/tailrace"));
        Stream.of(arguments).map(String::valueOf).forEach(command::add);
        return new Run(scratch, command, javaOptions);
    }

    /** Runs the distribution's {@code tailrace} to its end. */
    static Result tailrace(Path scratch, Object... arguments) throws IOException, InterruptedException {
        try (Run run = start(scratch, arguments)) {
            return run.finish();
        }
    }

    /** The command lines of all processes that name a folder. */
    static List<String> processesIn(Path dir) {
        return ProcessHandle.allProcesses()
                .flatMap(process -> process.info().commandLine().stream())
                .filter(command -> command.contains(dir.toString()))
                .toList();
    }

    Duration cpuTime() {
        return process.info().totalCpuDuration().orElseThrow();
    }

    String outSoFar() throws IOException {
        return Files.readString(out);
    }

    String errSoFar() throws IOException {
        return Files.readString(err);
    }

    /** Sends SIGTERM. A JVM treats it as it does Ctrl-C's SIGINT, which a build in the background would ignore. */
    void interrupt() {
        process.destroy();
    }

    /** For a wrapper that passes no signal on, and ends with its child. */
    void interruptChildren() {
        process.children().forEach(ProcessHandle::destroy);
        process.onExit().orTimeout(2, TimeUnit.MINUTES).join();
    }

    boolean isAlive() {
        return process.isAlive();
    }

    Result finish() throws IOException, InterruptedException {
        assertThat(process.waitFor(6, TimeUnit.MINUTES))
                .as("the command ends, after:%n%s", outSoFar())
                .isTrue();
        return new Result(process.exitValue(), outSoFar(), errSoFar());
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().orTimeout(2, TimeUnit.MINUTES).join();
    }
}
