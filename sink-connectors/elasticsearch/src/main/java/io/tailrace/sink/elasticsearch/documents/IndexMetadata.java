package io.tailrace.sink.elasticsearch.documents;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.connect.errors.ConnectException;

/**
 * What the sink records of an index, in its mapping's {@code _meta}. The server replaces that as a whole, so one task's
 * change can undo another's; each is then made again by the next write that needs it.
 */
public record IndexMetadata(ObjectNode json) {
    private static final int FORMAT = 1;

    private static final String META = "_meta";
    private static final String NAME = "tailrace";
    private static final String FIELDS = "fields";

    public static IndexMetadata empty() {
        return new IndexMetadata(Mappings.object());
    }

    /** A copy, which may be changed. It is empty if the mapping has none. */
    public static IndexMetadata in(JsonNode mapping) {
        return new IndexMetadata(
                mapping.path(META).path(NAME) instanceof ObjectNode metadata ? metadata.deepCopy() : Mappings.object());
    }

    public IndexMetadata claimedFor(String table) {
        json.put("format", FORMAT).put("table", table);
        return withNewId();
    }

    /** The sink's own for the index, where a server hides its uuid. Empty in an index from before it was recorded. */
    public String id() {
        return json.path("id").asText();
    }

    private IndexMetadata withNewId() {
        json.put("id", UUID.randomUUID().toString());
        return this;
    }

    /** Puts it in a mapping or a patch, beside the user's own entries in the old mapping. */
    public ObjectNode addTo(ObjectNode patch, JsonNode old) {
        ObjectNode meta = old.path(META) instanceof ObjectNode theirs ? theirs.deepCopy() : Mappings.object();
        return patch.set(META, meta.set(NAME, json));
    }

    public void requireKnownFormat(String index) {
        if (json.path("format").asInt(FORMAT) != FORMAT) {
            throw new ConnectException("The index " + index + " has format " + json.path("format")
                    + ", and this sink knows only " + FORMAT + ". Upgrade the sink.");
        }
    }

    public String table() {
        return json.path("table").asText();
    }

    /** Whether the sink made the index, or the one that it replaces. */
    public boolean isCreated() {
        return json.path("created").asBoolean();
    }

    /** Whether the sink may add the fields that the mapping lacks. */
    public boolean takesFields(JsonNode mapping) {
        return isCreated() || !Mappings.isFixed(mapping);
    }

    /** Whether the sink has recorded each field that it gave the index. */
    public boolean isComplete() {
        return json.path("complete").asBoolean();
    }

    public static IndexMetadata ofNewIndex(String table, KeyDefinition key) {
        IndexMetadata metadata = empty().claimedFor(table);
        metadata.json.put("created", true).put("complete", true);
        return metadata.withKey(key);
    }

    /** The index that is being filled to replace this one; empty if there is none. */
    public String successor() {
        return json.path("successor").asText();
    }

    public IndexMetadata withSuccessor(String index) {
        json.put("successor", index);
        return this;
    }

    public boolean isSuccessor() {
        return json.has("replaces");
    }

    /** @param stale the paths whose values are not to be copied; an empty one stands for whole documents */
    public IndexMetadata replacing(String uuid, List<List<String>> stale) {
        json.remove(List.of("successor", "mixed"));
        json.putObject("replaces").put("uuid", uuid).putPOJO("stale", stale);
        return withNewId();
    }

    public List<List<String>> stalePaths() {
        return json.at("/replaces/stale")
                .valueStream()
                .map(path -> path.valueStream().map(JsonNode::asText).toList())
                .toList();
    }

    /** The fields that are as the sink makes them, and so not the user's choice. */
    List<String> fields() {
        return json.path(FIELDS).propertyStream().map(Map.Entry::getKey).toList();
    }

    boolean has(String field) {
        return json.path(FIELDS).has(field);
    }

    /** The time of the latest definition of a column that the field has served. */
    long definedAt(String field) {
        return json.path(FIELDS).path(field).path("at").asLong(Long.MIN_VALUE);
    }

    boolean isVector(String field) {
        return json.path(FIELDS).path(field).path("vector").asBoolean();
    }

    public void record(MappedField mapped, long definedAt) {
        ObjectNode field =
                json.withObjectProperty(FIELDS).putObject(mapped.field()).put("at", definedAt);
        if (mapped.isVector()) {
            field.put("vector", true);
        }
    }

    /** That of the table whose rows the index holds. Its types are empty if it is not known. */
    public KeyDefinition key() {
        return new KeyDefinition(
                json.at("/key/types").asText(), json.at("/key/at").asLong(Long.MIN_VALUE));
    }

    public IndexMetadata withKey(KeyDefinition key) {
        json.putObject("key").put("types", key.types()).put("at", key.definedAt());
        return this;
    }

    /** Whether rows of an earlier table may have come in before the key was recorded. */
    public boolean isMixed() {
        return json.path("mixed").asBoolean();
    }

    public IndexMetadata mixed() {
        json.put("mixed", true);
        return this;
    }
}
