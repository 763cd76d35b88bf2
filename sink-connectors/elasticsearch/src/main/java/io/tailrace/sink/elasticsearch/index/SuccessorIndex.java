package io.tailrace.sink.elasticsearch.index;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.elasticsearch.client.IndexNames;
import io.tailrace.sink.elasticsearch.client.IndexTarget;
import io.tailrace.sink.elasticsearch.client.Reply;
import io.tailrace.sink.elasticsearch.documents.DocumentLayout;
import io.tailrace.sink.elasticsearch.documents.IndexMetadata;
import io.tailrace.sink.elasticsearch.documents.Mappings;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The index that replaces another, since the server cannot change a field's type. Any task may take each step. */
public final class SuccessorIndex {
    private static final Logger LOG = LoggerFactory.getLogger(SuccessorIndex.class);

    /** The settings that the server keeps of one index, and takes from no request. */
    private static final List<String> PRIVATE = List.of(
            "uuid",
            "creation_date",
            "provided_name",
            "version",
            "history",
            "resize",
            "blocks",
            "verified_before_close",
            "verified_read_only");

    private SuccessorIndex() {}

    /**
     * Makes it hidden and empty, like the old index but for the retyped fields, and tells the other tasks. Its name follows
     * from the old index, so of two tasks the first decides. It uses up the old index's definition.
     *
     * @param mark the new index's
     * @param keepsRows false if the old index holds another table's rows
     */
    public static void announce(
            IndexTarget place, Index old, IndexMetadata mark, List<DocumentLayout.Retype> retypes, boolean keepsRows) {
        if (old.settings().path("blocks").valueStream().anyMatch(JsonNode::asBoolean)) {
            throw new TableBlockedException("The index " + old.name() + " is blocked by its index.blocks settings.");
        }
        String name = IndexNames.derive(place.name(), old.uuid());
        List<List<String>> stale =
                keepsRows ? retypes.stream().map(retype -> retype.slot().path()).toList() : List.of(List.of());
        mark.replacing(old.uuid(), stale);
        retypes.forEach(
                retype -> ((ObjectNode) retype.slot().held()).removeAll().setAll(retype.wanted()));
        Reply reply = create(name, old, mark);
        if (MissingFields.lacksDenseVectors(reply)) {
            retypes.forEach(retype -> ((ObjectNode) retype.slot().held())
                    .removeAll()
                    .setAll(retype.slot().wanted(false)));
            reply = create(name, old, mark);
        }
        if (reply.isOk()) {
            LOG.info(
                    "The key or a column of {} has another type. Filling {} to replace {}",
                    place.table(),
                    name,
                    old.name());
        } else if (!reply.isRefusal()) {
            throw reply.failure("create the index " + name + ", which is to replace " + old.name());
        } else if (!reply.errorType().equals("resource_already_exists_exception")) {
            throw new TableBlockedException(
                    "The server will not create the index " + name + " for the table's new types (" + reply.reasons()
                            + "). Delete " + old.name() + ", and the sink fills it anew.");
        }
        old.put(old.mark().withSuccessor(name));
    }

    private static Reply create(String name, Index old, IndexMetadata mark) {
        ObjectNode settings = old.settings().<ObjectNode>deepCopy().remove(PRIVATE);
        if (settings.at("/routing/allocation") instanceof ObjectNode allocation) {
            allocation.remove("initial_recovery");
        }
        ObjectNode request = Mappings.object();
        request.putObject("settings").set("index", settings.put("hidden", true));
        request.set("mappings", mark.addTo(old.mapping().deepCopy(), old.mapping()));
        return old.cluster().send("PUT", IndexNames.path(name) + "?timeout=2s", request);
    }

    /** In one step, the old index goes, and each of its names leads to the new one. */
    static void takeOver(Index old, Index next) {
        next.refresh();
        ObjectNode request = Mappings.object();
        ArrayNode actions = request.putArray("actions");
        actions.addObject().putObject("remove_index").put("index", old.name());
        ObjectNode aliases = old.definition().path("aliases").deepCopy();
        if (!old.mark().isSuccessor()) {
            aliases.putObject(old.name()).put("is_write_index", false);
        }
        aliases.forEachEntry((alias, definition) -> actions.addObject()
                .putObject("add")
                .put("index", next.name())
                .put("alias", alias)
                .setAll((ObjectNode) definition));
        old.cluster().send("POST", "/_aliases", request).require("replace " + old.name() + " with " + next.name());
        next.set("index.hidden", old.settings().path("hidden").asText("false"));
        LOG.info("{} has replaced {}", next.name(), old.name());
    }
}
