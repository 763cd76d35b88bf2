package io.tailrace.sink.elasticsearch.index;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.elasticsearch.client.ElasticsearchClient;
import io.tailrace.sink.elasticsearch.client.IndexNames;
import io.tailrace.sink.elasticsearch.client.Reply;
import io.tailrace.sink.elasticsearch.documents.DocumentLayout;
import io.tailrace.sink.elasticsearch.documents.IndexMetadata;
import io.tailrace.sink.elasticsearch.documents.Mappings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An index as it was just read, under its own name and not an alias. Once it has been replaced, that name is gone or is an
 * alias with no write index, so nothing that was meant for it can reach its successor.
 *
 * @param routing that of the alias by which it was found
 */
public record Index(
        ElasticsearchClient cluster,
        String name,
        JsonNode definition,
        @Nullable String routing) {

    JsonNode mapping() {
        return definition.path("mappings");
    }

    public JsonNode settings() {
        return definition.at("/settings/index");
    }

    public String uuid() {
        return settings().path("uuid").asText();
    }

    public IndexMetadata mark() {
        return IndexMetadata.in(mapping());
    }

    public DocumentLayout layout(List<SinkEvent> events) {
        return new DocumentLayout(mapping(), settings().path("creation_date").asLong(), events);
    }

    /** Tasks may race: the server merges fields. The reply is a success, or a refusal of the patch itself. */
    Reply put(ObjectNode patch) {
        Reply reply = cluster.send("PUT", IndexNames.path(name) + "/_mapping?write_index_only=true", patch);
        if (!reply.isOk() && !reply.isRefusal()) {
            throw reply.failure("change the mapping of " + name);
        }
        return reply;
    }

    void put(IndexMetadata mark) {
        put(mark.addTo(Mappings.object(), mapping())).require("change the mapping of " + name);
    }

    void set(String setting, String value) {
        cluster.send(
                        "PUT",
                        IndexNames.path(name) + "/_settings",
                        Mappings.object().put(setting, value))
                .require("set " + setting + " of " + name);
    }

    public void refresh() {
        cluster.send("POST", IndexNames.path(name) + "/_refresh", null).require("refresh " + name);
    }
}
