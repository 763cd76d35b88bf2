package io.tailrace.sink.elasticsearch;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.sink.common.rows.JsonRows;
import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.spi.RowComparison;
import io.tailrace.sink.common.spi.TargetReader;
import io.tailrace.sink.elasticsearch.client.ElasticsearchClient;
import io.tailrace.sink.elasticsearch.client.ElasticsearchSettings;
import io.tailrace.sink.elasticsearch.client.IndexNames;
import io.tailrace.sink.elasticsearch.client.IndexTarget;
import io.tailrace.sink.elasticsearch.client.Reply;
import io.tailrace.sink.elasticsearch.client.Scroll;
import io.tailrace.sink.elasticsearch.documents.DocumentDecoder;
import io.tailrace.sink.elasticsearch.documents.DocumentIds;
import io.tailrace.sink.elasticsearch.documents.Mappings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Reads the sink's indices. A row's address is its document's id. */
public final class ElasticsearchReader implements TargetReader {
    private final ElasticsearchClient cluster;
    private final IndexNames names;
    private final Map<IndexTarget, String> found = new HashMap<>();

    /** @param settings of the connector */
    public ElasticsearchReader(Map<String, String> settings) {
        ElasticsearchSettings parsed = new ElasticsearchSettings(settings);
        cluster = new ElasticsearchClient(parsed);
        names = parsed.indexNames();
    }

    @Override
    public Optional<String> whyNotComparable() {
        return Optional.empty();
    }

    @Override
    public List<RowComparison> compare(List<SinkEvent> events) {
        List<String> ids =
                events.stream().map(event -> DocumentIds.of(event.keyParts())).toList();
        List<Optional<JsonNode>> documents = get(indexOf(events.get(0)), ids);
        DocumentDecoder rows = new DocumentDecoder(events.get(0).shape());
        List<RowComparison> held = new ArrayList<>();
        for (int i = 0; i < events.size(); i++) {
            SinkEvent event = events.get(i);
            String id = ids.get(i);
            try {
                held.add(documents
                        .get(i)
                        .map(row -> RowComparison.at(
                                id, event.isDelete() ? List.of() : JsonRows.differing(event, rows.of(row))))
                        .orElse(RowComparison.NOTHING));
            } catch (RejectedRowException e) {
                held.add(RowComparison.unfit(e));
            }
        }
        return held;
    }

    /** It needs no right to read a mapping: an index of the spare name can only be this table's. */
    private String indexOf(SinkEvent event) {
        return found.computeIfAbsent(names.of(event), place -> {
            Reply spare = cluster.send("GET", IndexNames.path(place.spareName()) + "/_count", null);
            boolean isAbsent = spare.isNoIndex() || spare.status() == Reply.FORBIDDEN;
            return isAbsent && IndexNames.isValid(place.name()) ? place.name() : place.spareName();
        });
    }

    /** A get sees every write at once, and needs no refresh. */
    private List<Optional<JsonNode>> get(String index, List<String> ids) {
        ObjectNode request = Mappings.object();
        ids.forEach(request.putArray("ids")::add);
        Reply reply = cluster.send("POST", IndexNames.path(index) + "/_mget", request);
        if (!reply.isOk() || reply.body().path("docs").size() != ids.size()) {
            throw failure(index, reply);
        }
        return reply.body()
                .path("docs")
                .valueStream()
                .map(answer -> sourceOf(index, answer))
                .toList();
    }

    private static Optional<JsonNode> sourceOf(String index, JsonNode answer) {
        Reply item = new Reply(200, answer);
        if (answer.has("error") && !item.isNoIndex()) {
            throw failure(index, item);
        }
        if (answer.path("found").asBoolean() && !answer.has("_source")) {
            throw new ConnectException("The index " + index + " keeps no _source, so its rows cannot be read back.");
        }
        return Optional.ofNullable(answer.get("_source"));
    }

    @Override
    public void scan(SinkEvent example, Consumer<List<String>> addresses) {
        String index = indexOf(example);
        // A user who may not ask for this misses only what was written since the last refresh.
        cluster.send("POST", IndexNames.path(index) + "/_refresh", null);
        Scroll.over(
                cluster,
                index,
                reply -> failure(index, reply),
                hits -> addresses.accept(
                        hits.stream().map(hit -> hit.path("_id").asText()).toList()));
    }

    @Override
    public Optional<List<@Nullable String>> keyAt(SinkEvent example, String address) {
        if (!DocumentIds.isHashed(address)) {
            return Optional.of(DocumentIds.partsOf(address));
        }
        return get(indexOf(example), List.of(address))
                .get(0)
                .map(new DocumentDecoder(example.shape())::of)
                .map(row -> {
                    List<@Nullable String> parts = new ArrayList<>();
                    example.shape().key().forEach(column -> parts.add(JsonRows.keyPart(row.path(column.name()))));
                    return parts;
                });
    }

    @Override
    public boolean reaches(SinkEvent event, String address) {
        return DocumentIds.of(event.keyParts()).equals(address);
    }

    private static ConnectException failure(String index, Reply reply) {
        return new ConnectException(
                "Cannot read the index " + index + " (" + reply.summary() + "). "
                        + (reply.status() == Reply.UNAUTHORIZED
                                ? Reply.LOGIN_REFUSED
                                : "It must be one index with every shard available, on which the user has the privilege read."));
    }

    /** The JDK's client cannot be closed. */
    @Override
    public void close() {}
}
