package io.tailrace.sink.elasticsearch.documents;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.sink.common.rows.ValueType;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;

/**
 * A column, or a field of a user type, beside what an index has for it.
 *
 * @param field its name in documents
 * @param path the names that lead to it from the top of a document
 * @param existing its mapping, or a missing node
 */
public record MappedField(
        String name, String field, List<String> path, Schema schema, JsonNode existing, List<MappedField> inner) {

    static MappedField of(String name, Schema schema, FieldNames names, List<String> above) {
        Map<String, Schema> members = Mappings.members(schema);
        String field = names.of(name, !members.isEmpty());
        List<String> path = Stream.concat(above.stream(), Stream.of(field)).toList();
        JsonNode existing = Mappings.find(names.holder(), field);
        FieldNames innerNames = new FieldNames(existing, members.keySet(), false, names.takesFields());
        List<MappedField> inner = members.entrySet().stream()
                .map(member -> of(member.getKey(), member.getValue(), innerNames, path))
                .toList();
        return new MappedField(name, field, path, schema, existing, inner);
    }

    /** Holds a value that this field cannot index. */
    public String unindexedField() {
        return FieldNames.unindexed(name);
    }

    boolean isRenamed() {
        return !field.equals(name) || inner.stream().anyMatch(MappedField::isRenamed);
    }

    /** Only a whole column can be a dense vector. */
    boolean isVector() {
        return path.size() == 1 && ValueType.of(schema) == ValueType.LIST && Mappings.isFloatVector(schema);
    }

    public boolean isDense() {
        return Mappings.kind(existing).equals(Mappings.DENSE_VECTOR);
    }

    /** @param dense whether the server has dense vectors, which OpenSearch lacks */
    public ObjectNode wanted(boolean dense) {
        ObjectNode wanted = dense && isVector() ? Mappings.denseVector() : Mappings.of(schema);
        inner.forEach(
                mapped -> wanted.withObjectProperty(Mappings.PROPERTIES).set(mapped.field(), mapped.wanted(dense)));
        return wanted;
    }

    /** The outermost parts whose fields are of another kind than the sink would make. */
    Stream<MappedField> clashes() {
        if (existing.isMissingNode() || (isVector() && isDense())) {
            return Stream.empty();
        }
        return Mappings.kind(existing).equals(Mappings.kind(Mappings.of(schema)))
                ? inner.stream().flatMap(MappedField::clashes)
                : Stream.of(this);
    }

    /** Adds to a patch of the holder as much of the field as it lacks. What it has stays as it is. */
    public void addMissing(ObjectNode patch, boolean dense) {
        if (existing.isMissingNode()) {
            patch.withObjectProperty(Mappings.PROPERTIES).set(field, wanted(dense));
        } else if (Mappings.kind(existing).equals(Mappings.OBJECT) && !Mappings.isFixed(existing)) {
            ObjectNode more = Mappings.type(existing.path("type").asText("object"));
            inner.forEach(mapped -> mapped.addMissing(more, dense));
            if (more.has(Mappings.PROPERTIES)) {
                patch.withObjectProperty(Mappings.PROPERTIES).set(field, more);
            }
        }
    }

    public boolean isIncomplete() {
        ObjectNode patch = Mappings.object();
        addMissing(patch, false);
        return !patch.isEmpty();
    }
}
