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
 * @param held its mapping, or a missing node
 */
public record MappedField(
        String name, String field, List<String> path, Schema schema, JsonNode held, List<MappedField> inner) {

    static MappedField of(String name, Schema schema, FieldNames names, List<String> above) {
        Map<String, Schema> members = Mappings.members(schema);
        String field = names.of(name, !members.isEmpty());
        List<String> path = Stream.concat(above.stream(), Stream.of(field)).toList();
        JsonNode held = Mappings.held(names.holder(), field);
        FieldNames innerNames = new FieldNames(held, members.keySet(), false, names.takesFields());
        List<MappedField> inner = members.entrySet().stream()
                .map(member -> of(member.getKey(), member.getValue(), innerNames, path))
                .toList();
        return new MappedField(name, field, path, schema, held, inner);
    }

    boolean isRenamed() {
        return !field.equals(name) || inner.stream().anyMatch(MappedField::isRenamed);
    }

    /** Only a whole column can be a dense vector. */
    boolean isVector() {
        return path.size() == 1 && ValueType.of(schema) == ValueType.LIST && Mappings.isFloatVector(schema);
    }

    public boolean isDense() {
        return Mappings.kind(held).equals(Mappings.DENSE_VECTOR);
    }

    /** @param dense whether the server has dense vectors, which OpenSearch lacks */
    public ObjectNode wanted(boolean dense) {
        ObjectNode wanted = dense && isVector() ? Mappings.denseVector() : Mappings.of(schema);
        inner.forEach(slot -> wanted.withObjectProperty(Mappings.PROPERTIES).set(slot.field(), slot.wanted(dense)));
        return wanted;
    }

    /** The outermost parts whose fields are of another kind than the sink would make. */
    Stream<MappedField> clashes() {
        if (held.isMissingNode() || (isVector() && isDense())) {
            return Stream.empty();
        }
        return Mappings.kind(held).equals(Mappings.kind(Mappings.of(schema)))
                ? inner.stream().flatMap(MappedField::clashes)
                : Stream.of(this);
    }

    /** Adds to a patch of the holder as much of the field as it lacks. What it has stays as it is. */
    public void addMissing(ObjectNode patch, boolean dense) {
        if (held.isMissingNode()) {
            patch.withObjectProperty(Mappings.PROPERTIES).set(field, wanted(dense));
        } else if (Mappings.kind(held).equals(Mappings.OBJECT) && !Mappings.isFixed(held)) {
            ObjectNode more = Mappings.type(held.path("type").asText("object"));
            inner.forEach(slot -> slot.addMissing(more, dense));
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
