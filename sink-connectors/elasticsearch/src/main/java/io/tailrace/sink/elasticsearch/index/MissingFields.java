package io.tailrace.sink.elasticsearch.index;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.sink.elasticsearch.client.Reply;
import io.tailrace.sink.elasticsearch.documents.DocumentLayout;
import io.tailrace.sink.elasticsearch.documents.DocumentLayout.Column;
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
    public boolean add(Index index, DocumentLayout layout) {
        List<Column> lacking = layout.metadata.takesFields(index.mapping())
                ? layout.columns.stream()
                        .filter(column -> !refused.containsKey(column.mapped().field()))
                        .filter(column -> column.mapped().isIncomplete() || lacksUnindexed(index, column))
                        .toList()
                : List.of();
        if (lacking.isEmpty()) {
            boolean changes =
                    !layout.metadata.toString().equals(index.metadata().toString());
            if (changes) {
                index.put(layout.metadata);
            }
            return changes;
        }
        // In the same request as the fields, so that whoever sees a field sees which definition it serves.
        lacking.stream()
                .filter(column -> column.mapped().existing().isMissingNode())
                .forEach(column ->
                        layout.metadata.record(column.mapped(), column.source().definedAt()));
        Reply all = put(index, lacking, layout.metadata.addTo(Mappings.object(), index.mapping()));
        if (!all.isOk() && !raiseLimit(index, all)) {
            // Harmless: one by one, so that a column which the server refuses costs the others nothing.
            for (Column column : lacking) {
                Reply reply = put(index, List.of(column), Mappings.object());
                if (!reply.isOk()) {
                    refused.put(column.mapped().field(), reply.reasons());
                }
            }
        }
        return true;
    }

    /** Null if the column has its field, which another task may have been first to add. */
    public @Nullable String whyUnmapped(MappedField mapped) {
        return refused.containsKey(mapped.field()) && mapped.isIncomplete() ? refused.get(mapped.field()) : null;
    }

    private static boolean lacksUnindexed(Index index, Column column) {
        return column.vectors().hasUnindexable()
                && column.mapped().isDense()
                && Mappings.find(index.mapping(), column.mapped().unindexedField())
                        .isMissingNode();
    }

    private static Reply put(Index index, List<Column> columns, ObjectNode start) {
        Reply reply = index.put(patch(index, columns, start.deepCopy(), true));
        return Mappings.lacksDenseVectors(reply.reasons()) ? index.put(patch(index, columns, start, false)) : reply;
    }

    private static ObjectNode patch(Index index, List<Column> columns, ObjectNode patch, boolean dense) {
        for (Column column : columns) {
            column.mapped().addMissing(patch, dense);
            if (lacksUnindexed(index, column)) {
                patch.withObjectProperty(Mappings.PROPERTIES)
                        .set(column.mapped().unindexedField(), Mappings.unindexed());
            }
        }
        return patch;
    }

    /** These limits guard against fields without end, which a table's columns are not. A user's index keeps its own. */
    private static boolean raiseLimit(Index index, Reply refusal) {
        Matcher limit = LIMIT.matcher(refusal.reasons());
        if (!index.metadata().isCreated() || !limit.find()) {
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
