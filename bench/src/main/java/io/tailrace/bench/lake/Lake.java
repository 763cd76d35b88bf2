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
    private String version = "";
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
        Path metadata = table().resolve("metadata");
        try {
            String hint =
                    Files.readString(metadata.resolve("version-hint.text")).strip();
            if (!hint.equals(version)) {
                JsonNode table = JSON.readTree(Files.readAllBytes(metadata.resolve("v" + hint + ".metadata.json")));
                for (JsonNode snapshot : table.path("snapshots")) {
                    if (snapshot.path("snapshot-id").equals(table.path("current-snapshot-id"))) {
                        current = new Summary(snapshot.path("summary"));
                    }
                }
                version = hint;
            }
        } catch (NoSuchFileException inTheMiddleOfACommit) {
            // The one before still holds.
        }
        return current;
    }
}
