package io.tailrace.sink.elasticsearch;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.core.merge.Row;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.spi.ErasingStore;
import io.tailrace.sink.elasticsearch.client.BulkWriter;
import io.tailrace.sink.elasticsearch.client.ElasticsearchClient;
import io.tailrace.sink.elasticsearch.client.ElasticsearchSettings;
import io.tailrace.sink.elasticsearch.client.IndexNames;
import io.tailrace.sink.elasticsearch.client.IndexTarget;
import io.tailrace.sink.elasticsearch.client.StateIndex;
import io.tailrace.sink.elasticsearch.documents.DocumentIds;
import io.tailrace.sink.elasticsearch.documents.IndexMetadata;
import io.tailrace.sink.elasticsearch.documents.KeyDefinition;
import io.tailrace.sink.elasticsearch.index.DocumentRewriter;
import io.tailrace.sink.elasticsearch.index.Index;
import io.tailrace.sink.elasticsearch.index.Indices;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** What healing needs of a cluster. A row's address is its document's id. */
final class ElasticsearchStore implements ErasingStore {
    private final String connector;
    private final IndexNames names;
    private final Indices indices;
    private final StateIndex records;

    ElasticsearchStore(ElasticsearchSettings settings) {
        ElasticsearchClient client = new ElasticsearchClient(settings);
        connector = settings.connector();
        names = settings.indexNames();
        indices = new Indices(client, settings);
        records = new StateIndex(client);
    }

    @Override
    public Map<String, String> read(Collection<String> keys) {
        return records.read(keys);
    }

    @Override
    public boolean replace(String key, @Nullable String expected, @Nullable String value) {
        return records.replace(key, expected, value);
    }

    @Override
    public boolean put(List<TableMark> marks) {
        records.putWatermarks(connector, marks);
        return true;
    }

    @Override
    public String placeOf(SinkEvent event) {
        return names.of(event).toString();
    }

    @Override
    public @Nullable String incarnation(String place) {
        return find(place).map(Index::incarnation).orElse(null);
    }

    @Override
    public boolean isMirror() {
        return true;
    }

    @Override
    public boolean mayHoldRows(String place) {
        return find(place).filter(Index::mayHoldDocuments).isPresent();
    }

    @Override
    public List<String> addresses(String place, List<SinkEvent> events) {
        KeyDefinition key =
                find(place).map(Index::metadata).orElseGet(IndexMetadata::empty).key();
        return events.stream()
                .filter(event -> !key.supersedes(KeyDefinition.of(event)))
                .map(event -> DocumentIds.of(event.keyParts()))
                .toList();
    }

    @Override
    public void scan(String place, Consumer<List<Row>> pages) {
        find(place)
                .ifPresent(index -> index.scanRows(hits -> pages.accept(hits.stream()
                        .map(hit -> new Row(hit.id(), hit.version()))
                        .toList())));
    }

    @Override
    public void remove(String place, List<Row> rows) {
        find(place).ifPresent(index -> {
            BulkWriter bulk = index.bulk();
            for (Row row : rows) {
                ObjectNode target = BulkWriter.versioned(row.address(), row.version(), index.routing());
                bulk.add("delete", target, null, refusal -> {});
            }
            bulk.flush();
        });
    }

    @Override
    public void erase(String place, Set<String> columns, LongPredicate isErased) {
        find(place).ifPresent(index -> DocumentRewriter.erase(index, columns, isErased));
    }

    private Optional<Index> find(String place) {
        return Optional.ofNullable(indices.find(IndexTarget.parse(place)));
    }

    /** The JDK's client cannot be closed. */
    @Override
    public void close() {}
}
