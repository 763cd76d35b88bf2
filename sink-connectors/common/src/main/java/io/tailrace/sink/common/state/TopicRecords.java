package io.tailrace.sink.common.state;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.sink.common.rows.Hashes;
import io.tailrace.sink.common.spi.TargetStore;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** The records that one connector keeps of one topic, in the target. Each is a JSON object with a version. */
public final class TopicRecords {
    private static final int VERSION = 1;
    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
            .enable(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .build();

    private final TargetStore store;
    private final String key;

    public TopicRecords(TargetStore store, String key) {
        this.store = store;
        this.key = key;
    }

    /** Two Kafka clusters may each have a connector and a topic of these names. */
    public static TopicRecords of(TargetStore store, String cluster, String connector, String topic) {
        return new TopicRecords(store, "topic:" + Hashes.name(cluster + "\n" + topic + "\n" + connector));
    }

    public TargetStore store() {
        return store;
    }

    public String key() {
        return key;
    }

    public String positionKey(int partition) {
        return key + ":" + partition;
    }

    public String setAsideKey(int partition) {
        return positionKey(partition) + ":aside";
    }

    String pageKey(String replay, int partition, int page) {
        return positionKey(partition) + ":" + replay + ":" + page;
    }

    public @Nullable String text(String key) {
        return store.read(List.of(key)).get(key);
    }

    public @Nullable ReplayRecord replay() {
        return parse(text(key), ReplayRecord.class);
    }

    /** Those of the replay's partitions that have one under its id, by partition. */
    public Map<Integer, PositionRecord> positions(ReplayRecord replay) {
        Map<String, String> texts = store.read(IntStream.range(0, replay.partitions())
                .mapToObj(this::positionKey)
                .toList());
        Map<Integer, PositionRecord> positions = new HashMap<>();
        for (int partition = 0; partition < replay.partitions(); partition++) {
            PositionRecord position = parse(texts.get(positionKey(partition)), PositionRecord.class);
            if (position != null && position.replay().equals(replay.id())) {
                positions.put(partition, position);
            }
        }
        return positions;
    }

    public boolean isAnswered(ReplayRecord replay) {
        return positions(replay).values().stream()
                        .filter(each -> each.round() >= replay.round())
                        .count()
                == replay.partitions();
    }

    /** Changes the topic's record, and returns it. Null, with nothing changed, if it has gone on to another replay. */
    public @Nullable ReplayRecord update(String id, UnaryOperator<ReplayRecord> change) {
        while (true) {
            String text = text(key);
            ReplayRecord held = parse(text, ReplayRecord.class);
            if (held == null || !held.id().equals(id)) {
                return null;
            }
            ReplayRecord changed = change.apply(held);
            if (changed.equals(held) || store.replace(key, text, format(changed))) {
                return changed;
            }
        }
    }

    /** Whatever is there. */
    public void overwrite(String key, @Nullable Record value) {
        String text = value == null ? null : format(value);
        String held;
        do {
            held = text(key);
        } while (!Objects.equals(held, text) && !store.replace(key, held, text));
    }

    public static String format(Record value) {
        try {
            return JSON.writeValueAsString(
                    JSON.createObjectNode().put("version", VERSION).setAll(JSON.<ObjectNode>valueToTree(value)));
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A damaged record counts as none, which a replay fixes. */
    public static <T extends Record> @Nullable T parse(@Nullable String text, Class<T> type) {
        try {
            JsonNode json = JSON.readTree(Objects.requireNonNullElse(text, ""));
            int version = json.path("version").asInt();
            if (version > VERSION) {
                throw new ConnectException("The sink's records in the target have version " + version
                        + ", and this release reads version " + VERSION + ". Upgrade the sink.");
            }
            if (type == ReplayRecord.class && json instanceof ObjectNode replay) {
                // The first release with such records did not store this.
                replay.putIfAbsent("intact", BooleanNode.FALSE);
            }
            if (type == PlaceWriters.class && json instanceof ObjectNode writers) {
                writers.putIfAbsent("tables", JSON.createObjectNode());
            }
            return version == VERSION ? JSON.treeToValue(json, type) : null;
        } catch (JsonProcessingException e) {
            return null;
        }
    }
}
