package io.tailrace.sink.elasticsearch.index;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.elasticsearch.client.ElasticsearchClient;
import io.tailrace.sink.elasticsearch.client.ElasticsearchSettings;
import io.tailrace.sink.elasticsearch.client.IndexNames;
import io.tailrace.sink.elasticsearch.client.IndexTarget;
import io.tailrace.sink.elasticsearch.client.Reply;
import io.tailrace.sink.elasticsearch.documents.IndexMetadata;
import io.tailrace.sink.elasticsearch.documents.KeyDefinition;
import io.tailrace.sink.elasticsearch.documents.Mappings;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds or makes a table's index. Nothing is cached: an index can be deleted, and an alias can move, at any time. */
public final class Indices {
    private static final Logger LOG = LoggerFactory.getLogger(Indices.class);
    private static final String OTHER_NAME = "Give it another with " + ElasticsearchSettings.INDEX_NAME + ".";
    private static final String GC_DELETES = "index.gc_deletes";

    private final ElasticsearchClient client;
    private final ElasticsearchSettings settings;
    private final String retention;
    private final Set<String> checked = new HashSet<>();

    public Indices(ElasticsearchClient client, ElasticsearchSettings settings) {
        this.client = client;
        this.settings = settings;
        retention = settings.deleteRetention().toMillis() + "ms";
    }

    /** Null if the table has none yet. */
    public @Nullable Index find(IndexTarget place) {
        Index plain = IndexNames.isValid(place.name()) ? read(place.name()) : null;
        if (plain != null && plain.metadata().table().equals(place.table())) {
            return plain;
        }
        // Once a table has the spare name it keeps it, even if the other becomes free.
        Reply spare = client.send("GET", place.spareName(), "", null);
        if (spare.status() != Reply.NOT_FOUND && spare.status() != Reply.FORBIDDEN) {
            return writeIndex(place.spareName(), spare);
        }
        return plain != null && plain.metadata().table().isEmpty() ? plain : null;
    }

    /** Two tables can have the same key, so an index belongs to the first that writes to it. */
    public Index open(IndexTarget place, KeyDefinition key) {
        Index index = find(place);
        // A second round is for a name that another table took at the same moment.
        for (int round = 0; round < 3; round++) {
            if (index == null) {
                create(freeName(place), IndexMetadata.ofNewIndex(place.table(), key));
            } else if (index.metadata().table().isEmpty()) {
                index.put(index.metadata().claimedFor(place.table()));
            } else {
                checkOnce(index);
                return index;
            }
            index = find(place);
        }
        throw new TableBlockedException("The index " + place.name() + " is being deleted as fast as it is made.");
    }

    /** The index behind a name, whoever has it; null if there is none. */
    public @Nullable Index read(String name) {
        Reply reply = client.send("GET", name, "", null);
        return reply.isNoIndex() ? null : writeIndex(name, reply);
    }

    private String freeName(IndexTarget place) {
        if (!IndexNames.isValid(place.name())) {
            return place.spareName();
        }
        Index taken = read(place.name());
        if (taken == null || Set.of("", place.table()).contains(taken.metadata().table())) {
            return place.name();
        }
        if (!settings.indexNames().tellsTablesApart()) {
            throw new TableBlockedException("The index " + taken.name() + " holds the table "
                    + taken.metadata().table() + ", whose ids could be those of " + place.table() + ". " + OTHER_NAME);
        }
        return place.spareName();
    }

    /** With no fields, so that those of an index template come first. */
    private void create(String name, IndexMetadata metadata) {
        ObjectNode request = Mappings.object();
        request.putObject("settings").put(GC_DELETES, retention).put(Index.EXCLUDE_VECTORS, false);
        metadata.addTo(request.putObject("mappings").put("dynamic", false), Mappings.object());
        if (client.create(name, request, OTHER_NAME)) {
            LOG.info("Created the index {} for {}", name, metadata.table());
        }
    }

    private Index writeIndex(String name, Reply reply) {
        JsonNode indices = reply.require("read the index " + name);
        for (Map.Entry<String, JsonNode> entry : indices.properties()) {
            if (entry.getValue().has("data_stream")) {
                throw new TableBlockedException(
                        name + " is a data stream, which cannot update or delete documents. " + OTHER_NAME);
            }
            JsonNode alias = entry.getValue().path("aliases").path(name);
            Index index = new Index(
                    client,
                    entry.getKey(),
                    entry.getValue(),
                    alias.path("index_routing").textValue());
            boolean isAlone = indices.size() == 1;
            if (alias.path("is_write_index").asBoolean(isAlone)
                    || (isAlone && index.metadata().isSuccessor())) {
                index.metadata().requireKnownFormat(index.name());
                return index;
            }
        }
        throw new TableBlockedException(
                "The alias " + name + " has no index to write to. Set is_write_index on one of its indices.");
    }

    private void checkOnce(Index index) {
        if (checked.contains(index.uuid())) {
            return;
        }
        JsonNode existing = index.settings().path("gc_deletes");
        if (settings.setsDeleteRetention() && !existing.asText().equals(retention)) {
            Reply reply = index.trySet(GC_DELETES, retention);
            if (reply.unavailableSettings().isEmpty()) {
                reply.require("set " + GC_DELETES + " of " + index.name());
            } else {
                LOG.warn(
                        "delete.retention.ms has no effect on {}, since the server refuses {}.",
                        index.name(),
                        GC_DELETES);
            }
        } else if (existing.isMissingNode() && !index.metadata().isCreated()) {
            LOG.warn(
                    "The index {} remembers a delete for only 60 s, after which a replayed event can bring its row"
                            + " back for a while. Set the connector's delete.retention.ms.",
                    index.name());
        }
        checked.add(index.uuid());
    }
}
