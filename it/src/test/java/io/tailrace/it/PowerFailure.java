package io.tailrace.it;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A machine of {@link Stack} loses power. The caller starts its node and its agent again. */
public record PowerFailure(int node) {
    /** The node and its agent die, and what the node had not synced of its log is gone. */
    public void strike() throws IOException {
        Stack.sandbox().pause("cassandra-" + node);
        Stack.sandbox().kill("agent-" + node);
        Stack.sandbox().kill("cassandra-" + node);
        loseUnsynced();
    }

    /** For a node that has been killed. Segments are synced in order, so it ends at the newest that has an index. */
    public void loseUnsynced() throws IOException {
        for (Path segment : newestFirst()) {
            Path index = CommitLog.indexOf(segment);
            if (!Files.exists(index)) {
                eraseFrom(segment, 0);
            } else {
                List<String> lines = Files.readAllLines(index);
                // An index is empty while it is written, just after a sync.
                if (lines.size() == 1) {
                    eraseFrom(segment, Integer.parseInt(lines.get(0)));
                }
                return;
            }
        }
    }

    private List<Path> newestFirst() throws IOException {
        try (Stream<Path> files =
                Files.list(Stack.sandbox().folder("cassandra-" + node).resolve("cdc_raw"))) {
            return files.filter(file -> file.toString().endsWith(".log"))
                    .sorted(Comparator.reverseOrder())
                    .toList();
        }
    }

    /** The header stays: a version, an id, parameters after their length, and a checksum. */
    private static void eraseFrom(Path segment, int position) throws IOException {
        byte[] bytes = Files.readAllBytes(segment);
        int parameters = Integer.BYTES + Long.BYTES;
        if (bytes.length > parameters) {
            int header = parameters + Short.BYTES + ByteBuffer.wrap(bytes).getShort(parameters) + Integer.BYTES;
            Arrays.fill(bytes, Math.max(header, position), bytes.length, (byte) 0);
            // In place, since the commit log directory has another link to it.
            Files.write(segment, bytes, StandardOpenOption.WRITE);
        }
    }
}
