package io.tailrace.bench.lake;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;

/** A folder in which a sink keeps the table of orders, and what that table's metadata says. For one thread. */
public final class Lake {
    private static final ObjectMapper JSON = new ObjectMapper();

    /** The summary of a snapshot. */
    public record Summary(JsonNode fields) {
        /** Exact unless a delete outlives its data file, so a reader counts in the end. */
        public long rows() {
            return number("total-records") - number("total-position-deletes");
        }

        public long number(String name) {
            return fields.path(name).asLong();
        }

        Instant watermark() {
            return Instant.parse(fields.path("tailrace.watermark").asText(Instant.EPOCH.toString()));
        }
    }

    private final Path folder;
    private int version;
    private Summary current = new Summary(MissingNode.getInstance());

    public Lake(Path folder) {
        this.folder = folder;
    }

    public Path folder() {
        return folder;
    }

    Path warehouse() {
        return folder.resolve("warehouse");
    }

    Path table() {
        return warehouse().resolve(OrderEvents.TABLE.keyspace()).resolve(OrderEvents.TABLE.table());
    }

    /** That of the snapshot which a reader gets now. It is empty before the first. */
    public Summary current() throws IOException {
        try {
            int hint = Integer.parseInt(Files.readString(table().resolve("metadata/version-hint.text"))
                    .strip());
            if (hint != version) {
                current = summaryOf(hint);
                version = hint;
            }
        } catch (NoSuchFileException inTheMiddleOfACommit) {
            // The one before still holds.
        }
        return current;
    }

    /** The number of the table's newest metadata file. */
    public int version() throws IOException {
        current();
        return version;
    }

    Path metadataOf(int number) {
        return table().resolve("metadata/v" + number + ".metadata.json");
    }

    public Summary summaryOf(int number) throws IOException {
        JsonNode table = JSON.readTree(Files.readAllBytes(metadataOf(number)));
        return new Summary(table.path("snapshots")
                .valueStream()
                .filter(snapshot -> snapshot.path("snapshot-id").equals(table.path("current-snapshot-id")))
                .map(snapshot -> snapshot.path("summary"))
                .findAny()
                .orElse(MissingNode.getInstance()));
    }
}
