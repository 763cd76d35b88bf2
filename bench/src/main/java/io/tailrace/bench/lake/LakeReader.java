package io.tailrace.bench.lake;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.bench.measure.Waits;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;

/** Readers that share no code with the sinks. They run in the Python that {@code TAILRACE_PYTHON} names. */
public enum LakeReader {
    DUCKDB("DuckDB", 3),
    PYICEBERG("PyIceberg", 1);

    /** One read of every column of every row. */
    public record Scan(double seconds, double cpuSeconds, long rows, long checksum) {}

    public final String label;
    private final int rounds;

    LakeReader(String label, int rounds) {
        this.label = label;
        this.rounds = rounds;
    }

    /** Throws unless both can be loaded, so that a suite fails at its start. */
    public static void requireInstalled() throws IOException, InterruptedException {
        for (LakeReader reader : values()) {
            reader.scan(0, List.of());
        }
    }

    /** Scans a version of one table and the newest of another in turns, so that a busy moment bears on both. Returns the fastest scan of each. */
    public List<Scan> scan(Lake lake, int version, Lake other) throws IOException, InterruptedException {
        return scan(
                rounds,
                List.of(
                        lake.metadataOf(version).toString(),
                        other.metadataOf(other.version()).toString()));
    }

    /** Throws unless the table has just these rows, each as its last write left it. */
    public void require(Lake lake, OrderHistory.Outcome expected) throws IOException, InterruptedException {
        Scan found = scan(1, List.of(lake.table().toString())).get(0);
        Waits.require("rows in " + lake.table(), expected.rows(), found.rows());
        Waits.require("as the checksum of " + lake.table(), expected.checksum(), found.checksum());
    }

    private List<Scan> scan(int times, List<String> tables) throws IOException, InterruptedException {
        String python = System.getenv().getOrDefault("TAILRACE_PYTHON", "python3");
        List<String> command = new ArrayList<>(List.of(python, "-", label, String.valueOf(times)));
        command.addAll(tables);
        Process process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try (InputStream script = requireNonNull(LakeReader.class.getResourceAsStream("scan.py"));
                OutputStream input = process.getOutputStream()) {
            script.transferTo(input);
        }
        byte[] output = process.getInputStream().readAllBytes();
        if (process.waitFor() != 0) {
            throw new IOException(label + " failed in " + python
                    + ". TAILRACE_PYTHON must name an interpreter that has it/requirements.txt installed.");
        }
        return List.of(new ObjectMapper().readValue(output, Scan[].class));
    }
}
