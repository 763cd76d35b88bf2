package io.tailrace.sink.elasticsearch.index;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.elasticsearch.client.BulkWriter;
import io.tailrace.sink.elasticsearch.client.ElasticsearchClient;
import io.tailrace.sink.elasticsearch.client.Reply;
import io.tailrace.sink.elasticsearch.client.Scroll;
import io.tailrace.sink.elasticsearch.client.Scroll.Hit;
import io.tailrace.sink.elasticsearch.documents.DocumentLayout;
import io.tailrace.sink.elasticsearch.documents.IndexMetadata;
import io.tailrace.sink.elasticsearch.documents.Mappings;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An index as it was just read, under its own name and not an alias. Once it has been replaced, that name is gone or is an
 * alias with no write index, so nothing that was meant for it can reach its successor.
 *
 * @param routing that of the alias by which it was found
 */
public record Index(
        ElasticsearchClient client,
        String name,
        JsonNode definition,
        @Nullable String routing) {
    /** A row_version is a time in microseconds, and the server counts the versions of other documents from 1. */
    private static final long LOWEST_ROW_VERSION = 1_000_000_000_000_000L;

    /** Where it is true, as it is by default from Elasticsearch 9.2 on, the server rewrites a source to take its vectors out. */
    static final String EXCLUDE_VECTORS = "index.mapping.exclude_source_vectors";

    JsonNode mapping() {
        return definition.path("mappings");
    }

    /** Elastic's Serverless shows only those that a user may set, which can be none. */
    public ObjectNode settings() {
        return definition.at("/settings/index") instanceof ObjectNode shown ? shown : Mappings.object();
    }

    public String uuid() {
        return settings().has("uuid")
                ? settings().path("uuid").asText()
                : metadata().id();
    }

    public IndexMetadata metadata() {
        return IndexMetadata.in(mapping());
    }

    public DocumentLayout layout(List<SinkEvent> events) {
        return new DocumentLayout(mapping(), settings().path("creation_date").asLong(), events);
    }

    /** Tasks may race: the server merges fields. The reply is a success, or a refusal of the patch itself. */
    Reply put(ObjectNode patch) {
        Reply reply = client.send("PUT", name, "/_mapping?write_index_only=true", patch);
        if (!reply.isOk() && !reply.isRefusal()) {
            throw reply.failure("change the mapping of " + name);
        }
        return reply;
    }

    public void put(IndexMetadata metadata) {
        put(metadata.addTo(Mappings.object(), mapping())).require("change the mapping of " + name);
    }

    void set(String setting, String value) {
        trySet(setting, value).require("set " + setting + " of " + name);
    }

    Reply trySet(String setting, String value) {
        return client.send("PUT", name, "/_settings", Mappings.object().put(setting, value));
    }

    /** A restore gives an index a new id or, if it was only closed, a new history. */
    public String incarnation() {
        return uuid() + ":" + settings().at("/history/uuid").asText()
                + (metadata().isMixed() ? ":mixed" : "");
    }

    public boolean mayHoldDocuments() {
        refresh();
        JsonNode count =
                client.send("GET", name, "/_count?terminate_after=1", null).require("read " + name);
        return count.path("count").asLong() > 0 || count.at("/_shards/failed").asInt() > 0;
    }

    /** The documents that a sink wrote, as {@link Scroll} lists them. */
    public void scanRows(Consumer<List<Hit>> pages) {
        long lowest = metadata().isCreated() ? 0 : LOWEST_ROW_VERSION;
        scan(hits -> pages.accept(
                hits.stream().filter(hit -> hit.version() >= lowest).toList()));
    }

    void scan(Consumer<List<Hit>> pages) {
        refresh();
        Scroll.over(client, name, pages);
    }

    public BulkWriter bulk() {
        return new BulkWriter(client, name);
    }

    public void refresh() {
        client.send("POST", name, "/_refresh", null).require("refresh " + name);
    }
}
