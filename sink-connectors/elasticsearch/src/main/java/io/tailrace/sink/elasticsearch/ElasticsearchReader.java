package io.tailrace.sink.elasticsearch;

import com.fasterxml.jackson.databind.JsonNode;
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
    private final ElasticsearchClient client;
    private final IndexNames names;
    private final Map<IndexTarget, String> found = new HashMap<>();

    /** @param settings of the connector */
    public ElasticsearchReader(Map<String, String> settings) {
        ElasticsearchSettings parsed = new ElasticsearchSettings(settings);
        client = new ElasticsearchClient(parsed);
        names = parsed.indexNames();
    }

    @Override
    public List<RowComparison> compare(List<SinkEvent> events) {
        List<String> ids =
                events.stream().map(event -> DocumentIds.of(event.keyParts())).toList();
        Map<String, JsonNode> documents = get(indexOf(events.get(0)), ids);
        DocumentDecoder rows = new DocumentDecoder(events.get(0).shape());
        List<RowComparison> comparisons = new ArrayList<>();
        for (int i = 0; i < events.size(); i++) {
            SinkEvent event = events.get(i);
            JsonNode document = documents.get(ids.get(i));
            try {

                List<String> differing = document != null && !event.isDelete()
                        ? JsonRows.differing(event, rows.of(document))
                        : List.of();
                comparisons.add(document == null ? RowComparison.NOTHING : RowComparison.at(ids.get(i), differing));
            } catch (RejectedRowException e) {
                comparisons.add(RowComparison.unfit(e));
            }
        }
        return comparisons;
    }

    /** It needs no privilege to read a mapping: an index of the spare name can only be this table's. */
    private String indexOf(SinkEvent event) {
        return found.computeIfAbsent(names.of(event), place -> {
            Reply spare = client.send("GET", place.spareName(), "/_count", null);
            boolean isAbsent = spare.isNoIndex() || spare.status() == Reply.FORBIDDEN;
            return isAbsent && IndexNames.isValid(place.name()) ? place.name() : place.spareName();
        });
    }

    /** Their sources, by id. */
    private Map<String, JsonNode> get(String index, List<String> ids) {
        Map<String, JsonNode> documents = client.get(index, ids, id -> null);
        if (!documents.values().stream().allMatch(document -> document.has("_source"))) {
            throw new ConnectException("The index " + index + " keeps no _source, so its rows cannot be read back.");
        }
        documents.replaceAll((id, document) -> document.path("_source"));
        return documents;
    }

    @Override
    public Map<String, String> values(SinkEvent event) {
        String id = DocumentIds.of(event.keyParts());
        JsonNode document = get(indexOf(event), List.of(id)).get(id);
        return document == null ? Map.of() : JsonRows.values(new DocumentDecoder(event.shape()).of(document));
    }

    @Override
    public void scan(SinkEvent example, Consumer<List<String>> addresses) {
        String index = indexOf(example);
        // A user who may not ask for this misses only what was written since the last refresh.
        client.send("POST", index, "/_refresh", null);
        Scroll.over(
                client,
                index,
                hits -> addresses.accept(hits.stream().map(Scroll.Hit::id).toList()));
    }

    @Override
    public Optional<List<@Nullable String>> keyAt(SinkEvent example, String address) {
        return DocumentIds.partsOf(address).or(() -> keyInDocument(example, address));
    }

    private Optional<List<@Nullable String>> keyInDocument(SinkEvent example, String id) {
        return Optional.ofNullable(get(indexOf(example), List.of(id)).get(id))
                .map(new DocumentDecoder(example.shape())::of)
                .map(row -> example.shape().key().stream()
                        .<@Nullable String>map(column -> JsonRows.keyPart(row.path(column.name())))
                        .toList());
    }

    @Override
    public boolean reaches(SinkEvent event, String address) {
        return DocumentIds.of(event.keyParts()).equals(address);
    }

    /** The JDK's client cannot be closed. */
    @Override
    public void close() {}
}
