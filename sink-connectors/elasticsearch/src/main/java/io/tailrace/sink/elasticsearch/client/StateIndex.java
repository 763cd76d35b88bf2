package io.tailrace.sink.elasticsearch.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.spi.TargetUnavailableException;
import io.tailrace.sink.common.spi.WatermarkStore;
import io.tailrace.sink.elasticsearch.documents.Mappings;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** The sinks' own records, as the documents of one hidden index. Every table needs it, so any failure is an outage. */
public record StateIndex(ElasticsearchClient client) {
    private static final String INDEX = "tailrace-state";
    private static final int FORMAT = 1;

    public Map<String, String> read(Collection<String> keys) {
        Map<String, String> values = new HashMap<>();
        get(keys).forEach((key, document) -> values.put(key, valueOf(document)));
        return values;
    }

    public boolean replace(String key, @Nullable String expected, @Nullable String value) {
        JsonNode existing = get(List.of(key)).get(key);
        return Objects.equals(expected, existing == null ? null : valueOf(existing))
                && ((existing == null && value == null) || asOutage(() -> write(key, existing, value)));
    }

    /** A document's version is its watermark, so the server lowers none. */
    public void putWatermarks(String connector, List<WatermarkStore.TableMark> marks) {
        BulkWriter bulk = new BulkWriter(client, INDEX);
        Consumer<Reply> refused = refusal -> {
            throw new TableBlockedException("The index " + INDEX + " refuses a watermark (" + refusal.summary() + ").");
        };
        for (WatermarkStore.TableMark mark : marks) {
            String id = "watermark:" + connector + ":" + mark.table();
            Instant time = mark.time();
            if (time == null) {
                bulk.add("delete", Mappings.object().put("_id", id), null, refused);
            } else {
                JsonNode document = Mappings.object().put("format", FORMAT).put("complete_until", time.toString());
                bulk.add("index", BulkWriter.versioned(id, time.toEpochMilli(), null), document.toString(), refused);
            }
        }
        var unused = asOutage(bulk::flush);
    }

    private Map<String, JsonNode> get(Collection<String> keys) {
        return asOutage(() -> client.get(INDEX, keys, key -> null));
    }

    private boolean write(String key, @Nullable JsonNode existing, @Nullable String value) {
        ObjectNode target = Mappings.object().put("_id", key);
        if (existing != null) {
            target.put("if_seq_no", existing.path("_seq_no").asLong());
            target.put("if_primary_term", existing.path("_primary_term").asLong());
        } else if (!client.send("GET", INDEX, "/_settings/index.uuid", null).isOk()) {
            createIndex();
        }
        JsonNode record = Mappings.object().put("format", FORMAT).put("value", value);
        String verb = value == null ? "delete" : existing == null ? "create" : "index";
        BulkWriter bulk = new BulkWriter(client, INDEX);
        bulk.add(verb, target, value == null ? null : record.toString(), refusal -> {
            throw new TargetUnavailableException(
                    "The index " + INDEX + " refuses a record (" + refusal.summary() + ").");
        });
        return bulk.flush();
    }

    private void createIndex() {
        ObjectNode request = Mappings.object();
        request.putObject("settings")
                .put("index.hidden", true)
                .put("index.number_of_shards", 1)
                .put("index.auto_expand_replicas", "0-1");
        request.putObject("mappings").put("dynamic", false);
        client.create(INDEX, request, "The sink keeps its positions there.");
    }

    private static String valueOf(JsonNode document) {
        JsonNode record = document.path("_source");
        if (record.path("format").asInt() != FORMAT) {
            throw new ConnectException("A record in the index " + INDEX + " has format " + record.path("format")
                    + ", and this sink knows only " + FORMAT + ". Upgrade the sink.");
        }
        return record.path("value").asText();
    }

    private static <T> T asOutage(Supplier<T> work) {
        try {
            return work.get();
        } catch (TableBlockedException e) {
            throw new TargetUnavailableException(String.valueOf(e.getMessage()));
        }
    }
}
