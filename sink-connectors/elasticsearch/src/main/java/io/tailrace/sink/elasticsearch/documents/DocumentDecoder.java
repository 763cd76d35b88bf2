package io.tailrace.sink.elasticsearch.documents;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.sink.common.rows.JsonRows;
import io.tailrace.sink.common.rows.RowShape;
import io.tailrace.sink.common.rows.ValueType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** The reverse of {@link DocumentEncoder}. It needs no mapping. */
public final class DocumentDecoder {
    private final RowShape shape;
    private final Map<String, List<String>> fields = new HashMap<>();

    public DocumentDecoder(RowShape shape) {
        this.shape = shape;
    }

    /** Changes the document into its row's JSON. */
    public JsonNode of(JsonNode document) {
        if (document instanceof ObjectNode row) {
            shape.columns().forEach(column -> restore(row, column.name(), column.schema()));
            shape.dropped().keySet().forEach(name -> restore(row, name, null));
        }
        return document;
    }

    private void restore(ObjectNode holder, String name, @Nullable Schema schema) {
        for (String field : fields.computeIfAbsent(name, FieldNames::all)) {
            if (holder.hasNonNull(field)) {
                JsonNode existing = field.equals(name) ? holder.get(field) : holder.remove(field);
                holder.set(name, schema == null ? existing : value(existing, schema));
                return;
            }
        }
    }

    private JsonNode value(JsonNode json, Schema schema) {
        ValueType type = ValueType.of(schema);
        if (type == ValueType.DECIMAL && json.asText().length() > ExactJson.MAX_NUMBER_CHARS) {
            return JsonRows.parseOrMissing(json.asText());
        }
        if (json instanceof ArrayNode array && type == ValueType.LIST) {
            for (int i = 0; i < array.size(); i++) {
                array.set(i, value(array.get(i), schema.valueSchema()));
            }
        } else if (json instanceof ArrayNode array && type == ValueType.TUPLE) {
            for (int i = 0; i < Math.min(array.size(), schema.fields().size()); i++) {
                array.set(i, value(array.get(i), schema.fields().get(i).schema()));
            }
        } else if (json instanceof ObjectNode object && type == ValueType.MAP) {
            object.properties().forEach(entry -> entry.setValue(value(entry.getValue(), schema.valueSchema())));
        } else if (json instanceof ObjectNode object && type == ValueType.UDT) {
            Mappings.members(schema).forEach((name, member) -> restore(object, name, member));
        }
        return json;
    }
}
