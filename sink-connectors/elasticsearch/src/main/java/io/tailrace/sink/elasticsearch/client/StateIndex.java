package io.tailrace.sink.elasticsearch.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.spi.TargetUnavailableException;
import io.tailrace.sink.elasticsearch.documents.Mappings;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** The sinks' own records, as the documents of one hidden index. */
public final class StateIndex {
    static final String INDEX = "tailrace-state";

    private static final int FORMAT = 1;

    private final ElasticsearchClient cluster;

    public StateIndex(ElasticsearchClient cluster) {
        this.cluster = cluster;
    }

    public Map<String, String> read(Collection<String> keys) {
        Map<String, String> values = new HashMap<>();
        asOutage(() -> get(keys)).forEach((key, document) -> values.put(key, valueOf(document)));
        return values;
    }

    public boolean replace(String key, @Nullable String expected, @Nullable String value) {
        return asOutage(() -> {
            JsonNode held = get(List.of(key)).get(key);
            if (!Objects.equals(expected, held == null ? null : valueOf(held))) {
                return false;
            }
            return (held == null && value == null) || write(key, held, value);
        });
    }

    private boolean write(String key, @Nullable JsonNode held, @Nullable String value) {
        ObjectNode target = Mappings.object().put("_id", key);
        if (held == null) {
            makeIndex();
        } else {
            target.put("if_seq_no", held.path("_seq_no").asLong())
                    .put("if_primary_term", held.path("_primary_term").asLong());
        }
        List<Reply> refusals = new ArrayList<>();
        BulkWriter bulk = new BulkWriter(cluster, INDEX, Integer.MAX_VALUE);
        bulk.add(
                value == null ? "delete" : held == null ? "create" : "index",
                target,
                value == null
                        ? null
                        : Mappings.object()
                                .put("format", FORMAT)
                                .put("value", value)
                                .toString(),
                refusals::add);
        bulk.flush();
        if (!refusals.isEmpty() && refusals.get(0).status() != Reply.CONFLICT) {
            throw new TargetUnavailableException("The index " + INDEX + " refuses a record ("
                    + refusals.get(0).summary() + ").");
        }
        return refusals.isEmpty();
    }

    private void makeIndex() {
        if (cluster.send("GET", "/" + INDEX + "/_settings/index.uuid", null).isOk()) {
            return;
        }
        ObjectNode request = Mappings.object();
        request.putObject("settings")
                .put("index.hidden", true)
                .put("index.number_of_shards", 1)
                .put("index.auto_expand_replicas", "0-1");
        request.putObject("mappings").put("dynamic", false);
        Reply reply = cluster.send("PUT", "/" + INDEX, request);
        if (!reply.errorType().equals("resource_already_exists_exception")) {
            reply.require("create the index " + INDEX);
        }
    }

    /** A get sees every write at once. */
    private Map<String, JsonNode> get(Collection<String> keys) {
        Map<String, JsonNode> found = new HashMap<>();
        if (keys.isEmpty()) {
            return found;
        }
        ObjectNode request = Mappings.object();
        keys.forEach(request.putArray("ids")::add);
        String action = "read the index " + INDEX;
        for (JsonNode document : cluster.send("POST", "/" + INDEX + "/_mget", request)
                .require(action)
                .path("docs")) {
            Reply item = new Reply(Reply.BAD_REQUEST, document);
            if (document.has("error") && !item.isNoIndex()) {
                throw item.failure(action);
            }
            if (document.path("found").asBoolean()) {
                found.put(document.path("_id").asText(), document);
            }
        }
        return found;
    }

    private static String valueOf(JsonNode document) {
        JsonNode record = document.path("_source");
        if (record.path("format").asInt() != FORMAT) {
            throw new ConnectException("A record in the index " + INDEX + " has format " + record.path("format")
                    + ", and this sink knows only " + FORMAT + ". Upgrade the sink.");
        }
        return record.path("value").asText();
    }

    /** Every table needs this index. */
    private static <T> T asOutage(Supplier<T> work) {
        try {
            return work.get();
        } catch (TableBlockedException e) {
            throw new TargetUnavailableException(String.valueOf(e.getMessage()));
        }
    }
}
