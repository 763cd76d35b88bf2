package io.tailrace.sink.elasticsearch.documents;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.SinkEvent;
import java.util.List;

/** Rows of one shape as documents: a row's JSON, changed only where the server would refuse that. */
public final class DocumentEncoder {
    private final List<MappedField> renamed;
    private final List<DocumentLayout.Column> unfit;
    private final List<List<String>> outdated;

    public DocumentEncoder(DocumentLayout layout) {
        renamed = layout.columns.stream()
                .map(DocumentLayout.Column::slot)
                .filter(MappedField::isRenamed)
                .toList();
        unfit = layout.columns.stream()
                .filter(column -> column.slot().isDense() && column.vectors().hasUnfit())
                .toList();
        outdated = layout.outdated;
    }

    public String of(SinkEvent event) {
        String json = event.json();
        if (renamed.isEmpty() && unfit.isEmpty() && outdated.isEmpty() && !ExactJson.mayHaveLongNumber(json)) {
            return json;
        }
        JsonNode document = ExactJson.parse(json);
        renamed.forEach(slot -> rename(document, slot));
        outdated.forEach(path -> remove(document, path, ""));
        for (DocumentLayout.Column column : unfit) {
            if (VectorValues.isUnfit(event, column.source())) {
                move(
                        document,
                        column.slot().field(),
                        FieldNames.unindexed(column.slot().name()));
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

    private static void rename(JsonNode holder, MappedField slot) {
        if (holder.isArray()) {
            holder.forEach(element -> rename(element, slot));
        } else {
            slot.inner().forEach(inner -> rename(holder.path(slot.name()), inner));
            move(holder, slot.name(), slot.field());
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
