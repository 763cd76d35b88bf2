package io.tailrace.sink.elasticsearch;

import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.spi.TargetStore;
import io.tailrace.sink.elasticsearch.client.BulkWriter;
import io.tailrace.sink.elasticsearch.client.ElasticsearchClient;
import io.tailrace.sink.elasticsearch.client.ElasticsearchSettings;
import io.tailrace.sink.elasticsearch.client.IndexNames;
import io.tailrace.sink.elasticsearch.client.IndexTarget;
import io.tailrace.sink.elasticsearch.client.Reply;
import io.tailrace.sink.elasticsearch.client.Scroll;
import io.tailrace.sink.elasticsearch.client.StateIndex;
import io.tailrace.sink.elasticsearch.documents.DocumentIds;
import io.tailrace.sink.elasticsearch.documents.IndexMetadata;
import io.tailrace.sink.elasticsearch.documents.KeyDefinition;
import io.tailrace.sink.elasticsearch.documents.Mappings;
import io.tailrace.sink.elasticsearch.index.Index;
import io.tailrace.sink.elasticsearch.index.Indices;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What healing needs of a cluster. A row's address is its document's id. */
final class ElasticsearchStore implements TargetStore {
    /** A row_version is a time in microseconds, and the server counts the versions of other documents from 1. */
    private static final long LOWEST_ROW_VERSION = 1_000_000_000_000_000L;

    private final ElasticsearchClient cluster;
    private final IndexNames names;
    private final Indices indices;
    private final StateIndex records;
    private final int bulkBytes;

    ElasticsearchStore(ElasticsearchSettings settings) {
        cluster = new ElasticsearchClient(settings);
        names = settings.indexNames();
        indices = new Indices(cluster, settings);
        records = new StateIndex(cluster);
        bulkBytes = settings.bulkBytes();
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
    public String placeOf(SinkEvent event) {
        return names.of(event).toString();
    }

    /** A restore gives an index a new id or, if it was only closed, a new history. */
    @Override
    public @Nullable String incarnation(String place) {
        Index index = find(place);
        return index == null
                ? null
                : index.uuid() + ":" + index.settings().at("/history/uuid").asText()
                        + (index.mark().isMixed() ? ":mixed" : "");
    }

    @Override
    public boolean isMirror() {
        return true;
    }

    @Override
    public boolean mayHoldRows(String place) {
        Index index = find(place);
        if (index == null) {
            return false;
        }
        index.refresh();
        Reply count = cluster.send("GET", IndexNames.path(index.name()) + "/_count?terminate_after=1", null);
        return count.require("read " + index.name()).path("count").asLong() > 0
                || count.body().at("/_shards/failed").asInt() > 0;
    }

    @Override
    public List<String> addresses(String place, List<SinkEvent> events) {
        Index index = find(place);
        KeyDefinition held = (index == null ? IndexMetadata.in(Mappings.object()) : index.mark()).key();
        return events.stream()
                .filter(event -> !held.supersedes(KeyDefinition.of(event)))
                .map(event -> DocumentIds.of(event.keyParts()))
                .toList();
    }

    @Override
    public void scan(String place, Consumer<List<Row>> pages) {
        Index index = find(place);
        if (index != null) {
            index.refresh();
            long lowest = index.mark().isCreated() ? 0 : LOWEST_ROW_VERSION;
            Scroll.over(
                    cluster,
                    index.name(),
                    reply -> reply.failure("read " + index.name()),
                    hits -> pages.accept(hits.stream()
                            .map(hit -> new Row(
                                    hit.path("_id").asText(),
                                    hit.path("_version").asLong()))
                            .filter(row -> row.version() >= lowest)
                            .toList()));
        }
    }

    @Override
    public void remove(String place, List<Row> rows) {
        Index index = find(place);
        if (index != null) {
            BulkWriter bulk = new BulkWriter(cluster, index.name(), bulkBytes);
            for (Row row : rows) {
                bulk.add(
                        "delete",
                        BulkWriter.versioned(row.address(), row.version(), index.routing()),
                        null,
                        later -> {});
            }
            bulk.flush();
        }
    }

    private @Nullable Index find(String place) {
        return indices.find(IndexTarget.parse(place));
    }

    /** The JDK's client cannot be closed. */
    @Override
    public void close() {}
}
