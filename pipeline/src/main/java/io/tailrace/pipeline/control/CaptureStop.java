package io.tailrace.pipeline.control;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * Why a source publishes nothing of a table. Its copies stand still meanwhile, and are resynced when it returns.
 *
 * @param detail a sentence for operators, with the remedy if there is one
 */
public record CaptureStop(Kind kind, String detail) {
    public enum Kind {
        /** Someone switched its capture off. */
        OFF,
        DROPPED,
        /** Its capture is asked for, and is not possible. */
        IMPOSSIBLE
    }

    static CaptureStop of(JsonNode json) {
        String name = json.path("kind").asText();
        Kind kind = Stream.of(Kind.values())
                .filter(known -> known.name().equalsIgnoreCase(name))
                .findFirst()
                .orElse(Kind.IMPOSSIBLE);
        return new CaptureStop(kind, json.path("detail").asText());
    }

    void write(ObjectNode json) {
        json.put("kind", kind.name().toLowerCase(Locale.ROOT)).put("detail", detail);
    }
}
