package io.tailrace.oracle;

import com.fasterxml.jackson.databind.JsonNode;
import io.tailrace.sandbox.layout.Endpoints;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.admin.Admin;

/** Asks what a sandbox's sink says that it has set aside, which is in the metadata of its committed offsets. */
final class SetAsideNotes {
    private SetAsideNotes() {}

    static TablePair addTo(TablePair pair, Endpoints endpoints) {
        String table = pair.source().name().toString();
        String plain = Endpoints.TOPIC_PREFIX + "-rows." + table;
        // The topic has this suffix if Kafka refuses its plain name.
        String suffix = "-"
                + UUID.nameUUIDFromBytes(table.getBytes(StandardCharsets.UTF_8))
                        .toString()
                        .substring(0, 8);
        List<JsonNode> notes = new ArrayList<>();
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", endpoints.kafka()))) {
            var offsets =
                    admin.listConsumerGroupOffsets("connect-" + pair.target().toLowerCase(Locale.ROOT));
            offsets.partitionsToOffsetAndMetadata()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join()
                    .forEach((where, offset) -> {
                        if (offset != null
                                && (where.topic().equals(plain) || where.topic().endsWith(suffix))) {
                            notes.add(SinkJson.parse(offset.metadata()));
                        }
                    });
        }
        notes.removeIf(note -> note.path("set_aside").asLong() == 0);
        long rows = notes.stream()
                .mapToLong(note -> note.path("set_aside").asLong())
                .sum();
        return rows == 0
                ? pair
                : pair.withSetAside(rows, notes.get(0).path("set_aside_reason").asText());
    }
}
