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
    public record Column(SourceColumn source, MappedField mapped, VectorValues vectors) {}

    /** A field of the sink's that was made for an earlier type, and what it must become. */
    public record Retype(MappedField mapped, ObjectNode wanted) {}

    public final List<SinkEvent> events;
    public final List<Column> columns = new ArrayList<>();
    public final List<Retype> retypes = new ArrayList<>();
    /** The paths whose fields serve a later type. Cassandra has dropped these values, and the row's next event follows. */
    final List<List<String>> outdated = new ArrayList<>();
    /** The index's metadata as it is to be once these rows are written. */
    public final IndexMetadata metadata;

    private final long indexCreatedMillis;

    public DocumentLayout(JsonNode mapping, long indexCreatedMillis, List<SinkEvent> events) {
        this.indexCreatedMillis = indexCreatedMillis;
        this.events = events;
        metadata = IndexMetadata.in(mapping);
        // A delete needs no fields, and a bare tombstone's key may have names that the table has since given up.
        List<SourceColumn> sources = events.stream().allMatch(SinkEvent::isDelete)
                ? List.of()
                : events.get(0).shape().columns();
        Set<String> neighbours = new HashSet<>(metadata.fields());
        sources.forEach(column -> neighbours.add(column.name()));
        neighbours.addAll(events.get(0).shape().dropped().keySet());
        FieldNames names = new FieldNames(mapping, neighbours, true, metadata.takesFields(mapping));
        for (SourceColumn source : sources) {
            MappedField mapped = MappedField.of(source.name(), source.schema(), names, List.of());
            Column column = new Column(source, mapped, VectorValues.of(source, mapped.isVector() ? events : List.of()));
            columns.add(column);
            compareTypes(column);
        }
    }

    private void compareTypes(Column column) {
        MappedField mapped = column.mapped();
        long definedAt = column.source().definedAt();
        long recordedAt = metadata.definedAt(mapped.field());
        List<Retype> clashes = clashes(column);
        if (clashes.isEmpty()) {
            if (definedAt > recordedAt && !mapped.existing().isMissingNode()) {
                metadata.record(mapped, definedAt);
            }
        } else if (definedAt < recordedAt) {
            clashes.forEach(clash -> outdated.add(clash.mapped().path()));
        } else if (metadata.has(mapped.field())
                // A vector's size shows only in its values, which may come after its definition was recorded.
                ? definedAt > recordedAt || mapped.isDense()
                : wasLeftByAnEarlierType(clashes, definedAt)) {
            retypes.addAll(clashes);
            metadata.record(mapped, definedAt);
        }
    }

    private List<Retype> clashes(Column column) {
        MappedField mapped = column.mapped();
        int size = column.vectors().size();
        if (mapped.isDense() && size > 0 && mapped.existing().path("dims").asInt(size) != size) {
            return List.of(
                    new Retype(mapped, mapped.existing().<ObjectNode>deepCopy().put("dims", size)));
        }
        if (mapped.isVector()
                && !mapped.isDense()
                && metadata.has(mapped.field())
                && !metadata.isVector(mapped.field())) {
            return List.of(new Retype(mapped, mapped.wanted(true)));
        }
        return mapped.clashes().map(part -> new Retype(part, part.wanted(true))).toList();
    }

    /** For an index from before fields were recorded. Any other field that differs is the user's choice, and stays. */
    private boolean wasLeftByAnEarlierType(List<Retype> clashes, long definedAt) {
        return metadata.isCreated()
                && !metadata.isComplete()
                && definedAt / 1000 > indexCreatedMillis
                && clashes.stream()
                        .allMatch(clash -> Mappings.isDefault(clash.mapped().existing()));
    }
}
