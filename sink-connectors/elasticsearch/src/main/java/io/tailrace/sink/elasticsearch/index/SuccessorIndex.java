package io.tailrace.sink.elasticsearch.index;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.spi.TargetUnavailableException;
import io.tailrace.sink.elasticsearch.client.ElasticsearchClient;
import io.tailrace.sink.elasticsearch.client.ElasticsearchSettings;
import io.tailrace.sink.elasticsearch.client.IndexNames;
import io.tailrace.sink.elasticsearch.client.IndexTarget;
import io.tailrace.sink.elasticsearch.documents.DocumentLayout.Retype;
import io.tailrace.sink.elasticsearch.documents.IndexMetadata;
import io.tailrace.sink.elasticsearch.documents.Mappings;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.connect.errors.ConnectException;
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
     * Creates it hidden and empty, like the old index but for the retyped fields, and tells the other tasks. Its name follows
     * from the old index, so of two tasks the first decides. It uses up the old index's definition.
     *
     * @param metadata the new index's
     * @param keepsRows false if the old index holds another table's rows
     */
    public static void create(
            IndexTarget place, Index old, IndexMetadata metadata, List<Retype> retypes, boolean keepsRows) {
        if (old.settings().path("blocks").valueStream().anyMatch(JsonNode::asBoolean)) {
            throw new TableBlockedException("The index " + old.name() + " is blocked by its index.blocks settings.");
        }
        String name = IndexNames.derive(place.name(), old.uuid());
        List<List<String>> stale = keepsRows
                ? retypes.stream().map(retype -> retype.mapped().path()).toList()
                : List.of(List.of());
        metadata.replacing(old.uuid(), stale);
        try {
            send(name, old, metadata, retypes, Retype::wanted);
        } catch (TableBlockedException e) {
            if (!Mappings.lacksDenseVectors(String.valueOf(e.getMessage()))) {
                throw e;
            }
            send(name, old, metadata, retypes, retype -> retype.mapped().wanted(false));
        }
        old.put(old.metadata().withSuccessor(name));
    }

    private static void send(
            String name, Index old, IndexMetadata metadata, List<Retype> retypes, Function<Retype, ObjectNode> field) {
        retypes.forEach(
                retype -> ((ObjectNode) retype.mapped().existing()).removeAll().setAll(field.apply(retype)));
        ObjectNode settings = old.settings().deepCopy().remove(PRIVATE);
        if (settings.at("/routing/allocation") instanceof ObjectNode allocation) {
            allocation.remove("initial_recovery");
        }
        ObjectNode request = Mappings.object();
        ObjectNode wanted = request.putObject("settings").set("index", settings.put("hidden", true));
        if (settings.at("/mapping/exclude_source_vectors").isMissingNode()) {
            wanted.put(Index.EXCLUDE_VECTORS, false);
        }
        request.set("mappings", metadata.addTo(old.mapping().deepCopy(), old.mapping()));
        String remedy = "It is for the table's new types. Delete " + old.name() + ", and the sink fills it again.";
        if (old.client().create(name, request, remedy)) {
            LOG.info("A key or a column has another type. Filling {} to replace {}", name, old.name());
        }
    }

    /** Fills the successor and swaps it in, unless another task is first. The task that created it may be gone. */
    public static void complete(Index seen, ElasticsearchSettings settings) {
        Indices indices = new Indices(new ElasticsearchClient(settings), settings);
        Supplier<Optional<Index>> latest = () -> Optional.ofNullable(indices.read(seen.name()))
                .filter(index -> index.uuid().equals(seen.uuid()));
        Index old = latest.get().orElse(null);
        if (old == null || old.metadata().successor().isEmpty()) {
            return;
        }
        Index next = indices.read(old.metadata().successor());
        if (next == null) {
            old.put(old.metadata().withSuccessor("")); // The task that needs it creates it again.
            return;
        }
        try {
            DocumentRewriter.copy(old, next, settings);
            latest.get().ifPresent(index -> swap(index, next));
        } catch (ConnectException | TargetUnavailableException e) {
            if (latest.get().isPresent()) {
                throw e;
            }
        }
        // Every successor that was swapped in has an alias. Without one, its old index was deleted meanwhile.
        Index filled = indices.read(next.name());
        if (filled != null && filled.definition().path("aliases").isEmpty()) {
            filled.client().send("DELETE", filled.name(), "", null);
        }
    }

    /** In one step, the old index goes, and each of its names leads to the new one. */
    private static void swap(Index old, Index next) {
        next.refresh();
        ObjectNode request = Mappings.object();
        ArrayNode actions = request.putArray("actions");
        actions.addObject().putObject("remove_index").put("index", old.name());
        ObjectNode aliases = old.definition().path("aliases").deepCopy();
        if (!old.metadata().isSuccessor()) {
            aliases.putObject(old.name()).put("is_write_index", false);
        }
        aliases.forEachEntry((alias, definition) -> actions.addObject()
                .putObject("add")
                .put("index", next.name())
                .put("alias", alias)
                .setAll((ObjectNode) definition));
        old.client().send("POST", "/_aliases", request).require("replace " + old.name() + " with " + next.name());
        next.set("index.hidden", old.settings().path("hidden").asText("false"));
        LOG.info("{} has replaced {}", next.name(), old.name());
    }
}
