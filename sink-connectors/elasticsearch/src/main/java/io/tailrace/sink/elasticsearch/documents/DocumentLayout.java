package io.tailrace.sink.elasticsearch.documents;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.SourceColumn;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** How the rows of one shape fit an index as it was just read. It asks nothing of the server. */
public final class DocumentLayout {
    /** @param vectors the column's values in the batch, if it is a vector */
    public record Column(SourceColumn source, MappedField slot, VectorValues vectors) {}

    /** A field of the sink's that was made for an earlier type, and what it must become. */
    public record Retype(MappedField slot, ObjectNode wanted) {}

    public final List<SinkEvent> events;
    public final List<Column> columns = new ArrayList<>();
    public final List<Retype> retypes = new ArrayList<>();
    /** The paths whose fields serve a later type. Cassandra has dropped these values, and the row's next event follows. */
    final List<List<String>> outdated = new ArrayList<>();
    /** The index's mark as it is to be once these rows are written. */
    public final IndexMetadata mark;

    private final long indexCreatedMillis;

    public DocumentLayout(JsonNode mapping, long indexCreatedMillis, List<SinkEvent> events) {
        this.indexCreatedMillis = indexCreatedMillis;
        this.events = events;
        mark = IndexMetadata.in(mapping);
        // A delete needs no fields, and a bare tombstone's key may have names that the table has since given up.
        List<SourceColumn> sources = events.stream().allMatch(SinkEvent::isDelete)
                ? List.of()
                : Mappings.columns(events.get(0).shape());
        Set<String> neighbours = new HashSet<>(mark.fields());
        sources.forEach(column -> neighbours.add(column.name()));
        neighbours.addAll(events.get(0).shape().dropped().keySet());
        FieldNames names = new FieldNames(mapping, neighbours, true, mark.takesFields(mapping));
        for (SourceColumn source : sources) {
            MappedField slot = MappedField.of(source.name(), source.schema(), names, List.of());
            Column column = new Column(source, slot, VectorValues.of(source, slot.isVector() ? events : List.of()));
            columns.add(column);
            judge(column);
        }
    }

    private void judge(Column column) {
        MappedField slot = column.slot();
        long definedAt = column.source().definedAt();
        long served = mark.definedAt(slot.field());
        List<Retype> clashes = clashes(column);
        if (clashes.isEmpty()) {
            if (definedAt > served && !slot.held().isMissingNode()) {
                mark.record(slot, definedAt);
            }
        } else if (definedAt < served) {
            clashes.forEach(clash -> outdated.add(clash.slot().path()));
        } else if (mark.has(slot.field())
                // A vector's size shows only in its values, which may come after its definition was recorded.
                ? definedAt > served || slot.isDense()
                : wasLeftByAnEarlierType(clashes, definedAt)) {
            retypes.addAll(clashes);
            mark.record(slot, definedAt);
        }
    }

    private List<Retype> clashes(Column column) {
        MappedField slot = column.slot();
        int size = column.vectors().size();
        if (slot.isDense() && size > 0 && slot.held().path("dims").asInt(size) != size) {
            return List.of(new Retype(slot, slot.held().<ObjectNode>deepCopy().put("dims", size)));
        }
        if (slot.isVector() && !slot.isDense() && mark.has(slot.field()) && !mark.isVector(slot.field())) {
            return List.of(new Retype(slot, slot.wanted(true)));
        }
        return slot.clashes().map(part -> new Retype(part, part.wanted(true))).toList();
    }

    /** For an index from before fields were recorded. Any other field that differs is the user's choice, and stays. */
    private boolean wasLeftByAnEarlierType(List<Retype> clashes, long definedAt) {
        return mark.isCreated()
                && !mark.isComplete()
                && definedAt / 1000 > indexCreatedMillis
                && clashes.stream()
                        .allMatch(clash -> Mappings.isDefault(clash.slot().held()));
    }
}
