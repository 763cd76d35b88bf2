package io.tailrace.sink.elasticsearch.index;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.sink.elasticsearch.client.Reply;
import io.tailrace.sink.elasticsearch.documents.DocumentLayout;
import io.tailrace.sink.elasticsearch.documents.FieldNames;
import io.tailrace.sink.elasticsearch.documents.MappedField;
import io.tailrace.sink.elasticsearch.documents.Mappings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Gives an index the fields that the rows of one batch lack. */
public final class MissingFields {
    private static final Pattern LIMIT = Pattern.compile("Limit of (total fields|mapping depth) \\[(\\d+)]");

    /** The server's words for each field that it would not add. */
    private final Map<String, String> refused = new HashMap<>();

    /** Takes one step. If it returns true, the index has changed, or another task has changed it: read it again. */
    boolean add(Index index, DocumentLayout layout) {
        List<DocumentLayout.Column> lacking = layout.mark.takesFields(index.mapping())
                ? layout.columns.stream()
                        .filter(column -> !refused.containsKey(column.slot().field()) && lacks(index, column))
                        .toList()
                : List.of();
        if (lacking.isEmpty()) {
            boolean isNews =
                    !layout.mark.json().toString().equals(index.mark().json().toString());
            if (isNews) {
                index.put(layout.mark);
            }
            return isNews;
        }
        // In the same request as the fields, so that whoever sees a field sees which definition it serves.
        lacking.stream()
                .filter(column -> column.slot().held().isMissingNode())
                .forEach(column ->
                        layout.mark.record(column.slot(), column.source().definedAt()));
        Reply all = put(index, lacking, layout.mark.addTo(Mappings.object(), index.mapping()));
        if (!all.isOk() && !raiseLimit(index, all)) {
            // Harmless: one by one, so that a column which the server refuses costs the others nothing.
            for (DocumentLayout.Column column : lacking) {
                Reply reply = put(index, List.of(column), Mappings.object());
                if (!reply.isOk()) {
                    refused.put(column.slot().field(), reply.reasons());
                }
            }
        }
        return true;
    }

    /** Null if the column has its field, which another task may have been first to add. */
    public @Nullable String whyUnmapped(MappedField slot) {
        return refused.containsKey(slot.field()) && slot.isIncomplete() ? refused.get(slot.field()) : null;
    }

    private static boolean lacks(Index index, DocumentLayout.Column column) {
        return column.slot().isIncomplete() || lacksUnindexed(index, column);
    }

    private static boolean lacksUnindexed(Index index, DocumentLayout.Column column) {
        return column.vectors().hasUnfit()
                && column.slot().isDense()
                && Mappings.held(
                                index.mapping(),
                                FieldNames.unindexed(column.slot().name()))
                        .isMissingNode();
    }

    private static Reply put(Index index, List<DocumentLayout.Column> columns, ObjectNode start) {
        Reply reply = index.put(patch(index, columns, start.deepCopy(), true));
        return lacksDenseVectors(reply) ? index.put(patch(index, columns, start, false)) : reply;
    }

    static boolean lacksDenseVectors(Reply reply) {
        return reply.reasons().contains("No handler for type [" + Mappings.DENSE_VECTOR + "]");
    }

    private static ObjectNode patch(Index index, List<DocumentLayout.Column> columns, ObjectNode patch, boolean dense) {
        for (DocumentLayout.Column column : columns) {
            column.slot().addMissing(patch, dense);
            if (lacksUnindexed(index, column)) {
                patch.withObjectProperty(Mappings.PROPERTIES)
                        .set(FieldNames.unindexed(column.slot().name()), Mappings.unindexed());
            }
        }
        return patch;
    }

    /** These limits guard against fields without end, which a table's columns are not. A user's index keeps its own. */
    private static boolean raiseLimit(Index index, Reply refusal) {
        Matcher limit = LIMIT.matcher(refusal.reasons());
        if (!index.mark().isCreated() || !limit.find()) {
            return false;
        }
        index.set(
                limit.group(1).equals("total fields")
                        ? "index.mapping.total_fields.limit"
                        : "index.mapping.depth.limit",
                Long.toString(2 * Math.max(1, Long.parseLong(limit.group(2)))));
        return true;
    }
}
