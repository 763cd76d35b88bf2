package io.tailrace.sink.elasticsearch.documents;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.elasticsearch.documents.DocumentLayout.Column;
import java.util.List;

/** Rows of one shape as documents: a row's JSON, changed only where the server would refuse that. */
public final class DocumentEncoder {
    private final List<MappedField> renamed;
    private final List<Column> unindexable;
    private final List<List<String>> outdated;

    public DocumentEncoder(DocumentLayout layout) {
        renamed = layout.columns.stream()
                .map(Column::mapped)
                .filter(MappedField::isRenamed)
                .toList();
        unindexable = layout.columns.stream()
                .filter(column -> column.mapped().isDense() && column.vectors().hasUnindexable())
                .toList();
        outdated = layout.outdated;
    }

    public String of(SinkEvent event) {
        String json = event.json();
        if (renamed.isEmpty() && unindexable.isEmpty() && outdated.isEmpty() && !ExactJson.mayHaveLongNumber(json)) {
            return json;
        }
        JsonNode document = ExactJson.parse(json);
        renamed.forEach(mapped -> rename(document, mapped));
        outdated.forEach(path -> remove(document, path, ""));
        for (Column column : unindexable) {
            if (VectorValues.isUnindexable(event, column.source())) {
                move(document, column.mapped().field(), column.mapped().unindexedField());
            }
        }
        return document.toString();
    }

    /** @param keptAs if not empty, the value stays, under its name with this ending */
    public static void remove(JsonNode holder, List<String> path, String keptAs) {
        if (holder.isArray()) {
            holder.forEach(element -> remove(element, path, keptAs));
        } else if (path.size() > 1) {
            remove(holder.path(path.get(0)), path.subList(1, path.size()), keptAs);
        } else if (!keptAs.isEmpty()) {
            move(holder, path.get(0), path.get(0) + keptAs);
        } else if (holder instanceof ObjectNode object) {
            object.remove(path.get(0));
        }
    }

    private static void rename(JsonNode holder, MappedField mapped) {
        if (holder.isArray()) {
            holder.forEach(element -> rename(element, mapped));
        } else {
            mapped.inner().forEach(inner -> rename(holder.path(mapped.name()), inner));
            move(holder, mapped.name(), mapped.field());
        }
    }

    private static void move(JsonNode holder, String from, String to) {
        if (!from.equals(to) && holder instanceof ObjectNode object && object.has(from)) {
            if (object.replace(to, object.remove(from)) != null) {
                throw new RejectedRowException("its field must be called " + to + ", as another column is. Drop one.")
                        .inColumn(from);
            }
        }
    }
}
