package io.tailrace.agent.disk;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.support.errors.SetupException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/**
 * A versioned JSON file that a crash leaves either old or new.
 *
 * @param costOfDeleting what the operator loses by deleting it, as a clause
 */
public record StateFile(Path path, String costOfDeleting) {
    private static final int VERSION = 1;
    private static final ObjectMapper JSON = new ObjectMapper();

    /** Calls the reader if the file exists. It throws {@link IllegalArgumentException} for content that is wrong. */
    public void read(Consumer<JsonNode> reader) {
        if (!Files.exists(path)) {
            return;
        }
        try {
            JsonNode json = JSON.readTree(Files.readAllBytes(path));
            int version = json.required("version").asInt();
            if (version != VERSION) {
                throw new SetupException(path + " has version " + version + ", and this release reads version "
                        + VERSION + ". Run the release that wrote it.");
            }
            reader.accept(json);
        } catch (IOException | IllegalArgumentException e) {
            throw new SetupException(
                    path + " is damaged or unreadable. Restore it, or delete it: " + costOfDeleting + ".", e);
        }
    }

    public void write(Consumer<ObjectNode> writer) throws IOException {
        ObjectNode json = JSON.createObjectNode().put("version", VERSION);
        writer.accept(json);
        DurableFiles.replace(path, ByteBuffer.wrap(JSON.writeValueAsBytes(json)));
    }
}
