package io.tailrace.pipeline.topics;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.support.errors.SetupException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;

/** The versioned JSON objects of the control and parked topics. */
public final class VersionedJson {
    private static final int VERSION = 1;
    private static final ObjectMapper MAPPER = new ObjectMapper();

    private VersionedJson() {}

    public static ObjectNode object() {
        return MAPPER.createObjectNode().put("version", VERSION);
    }

    public static byte[] bytes(JsonNode json) {
        return json.toString().getBytes(StandardCharsets.UTF_8);
    }

    /**
     * Parses an object of the current version.
     *
     * @throws IllegalArgumentException if the bytes are no versioned object
     * @throws SetupException if a newer release wrote them
     */
    public static JsonNode parse(byte[] bytes, String what) {
        JsonNode json;
        try {
            json = MAPPER.readTree(bytes);
        } catch (IOException e) {
            throw new IllegalArgumentException("The " + what + " is not JSON", e);
        }
        int version = json.required("version").asInt();
        if (version > VERSION) {
            throw new SetupException("A " + what + " has version " + version + ", and this release reads version "
                    + VERSION + ". Upgrade Tailrace here.");
        }
        return json;
    }
}
