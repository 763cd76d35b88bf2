package io.tailrace.sink.elasticsearch.index;

import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.RowShape;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.SourceColumn;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.elasticsearch.client.ElasticsearchClient;
import io.tailrace.sink.elasticsearch.client.ElasticsearchSettings;
import io.tailrace.sink.elasticsearch.client.IndexTarget;
import io.tailrace.sink.elasticsearch.documents.DocumentLayout;
import io.tailrace.sink.elasticsearch.documents.IndexMetadata;
import io.tailrace.sink.elasticsearch.documents.KeyDefinition;
import io.tailrace.sink.elasticsearch.documents.Mappings;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.kafka.connect.data.Schema;

/** Brings a table's index to where it can hold a batch, one step at a time, and reads it again after each. */
public final class IndexEvolution implements AutoCloseable {
    /** Beyond those for each shape. Doubling a limit is a step. */
    private static final int SPARE_STEPS = 32;

    /** @param layouts without those of an earlier table of the name, whose rows the index is rid of */
    public record Plan(Index index, List<DocumentLayout> layouts) {}

    private final Indices indices;
    private final IndexReplacements replacements;
    private final boolean passesDeletes;

    public IndexEvolution(ElasticsearchClient cluster, ElasticsearchSettings settings) {
        indices = new Indices(cluster, settings);
        replacements = new IndexReplacements(settings);
        passesDeletes = settings.passesDeletes();
    }

    public Plan prepare(
            IndexTarget place, List<SinkEvent> events, MissingFields fields, BiConsumer<SinkEvent, String> rejected) {
        KeyDefinition firstKey = KeyDefinition.of(events.get(0));
        List<List<SinkEvent>> shapes = byShape(events, rejected);
        for (int step = 0; step < SPARE_STEPS + 4 * shapes.size(); step++) {
            Index index = indices.open(
                    place,
                    shapes.isEmpty() ? firstKey : KeyDefinition.of(shapes.get(0).get(0)));
            List<DocumentLayout> layouts = new ArrayList<>();
            if (!index.mark().successor().isEmpty()) {
                replacements.complete(place, index);
            } else if (shapes.stream().noneMatch(rows -> change(place, index, rows, fields, layouts))) {
                replacements.forget(place);
                return new Plan(index, layouts);
            }
        }
        throw new TableBlockedException("The mapping of " + place.name() + " keeps changing.");
    }

    /** Takes the next step for the events of one shape. If they need none, it adds their layout and returns false. */
    private boolean change(
            IndexTarget place,
            Index index,
            List<SinkEvent> events,
            MissingFields fields,
            List<DocumentLayout> layouts) {
        KeyDefinition key = KeyDefinition.of(events.get(0));
        IndexMetadata mark = index.mark();
        if (mark.key().supersedes(key)) {
            boolean isNews = !mark.isComplete() && !mark.isSuccessor() && !mark.isMixed();
            if (isNews) {
                index.put(mark.mixed());
            }
            return isNews;
        }
        DocumentLayout layout = index.layout(events);
        if (key.definedAt() > mark.key().definedAt()) {
            layout.mark.withKey(key);
        }
        boolean isAnotherTable = key.supersedes(mark.key());
        if (isAnotherTable || !layout.retypes.isEmpty()) {
            SuccessorIndex.announce(place, index, layout.mark, layout.retypes, !isAnotherTable || !passesDeletes);
            return true;
        }
        layouts.add(layout);
        return fields.add(index, layout);
    }

    /** The latest first, so that no field is made for a type that is gone. */
    private static List<List<SinkEvent>> byShape(List<SinkEvent> events, BiConsumer<SinkEvent, String> rejected) {
        IdentityHashMap<RowShape, List<SinkEvent>> groups = new IdentityHashMap<>();
        events.forEach(event -> groups.computeIfAbsent(event.shape(), shape -> new ArrayList<>())
                .add(event));
        return groups.values().stream()
                .filter(rows -> hasKnownTypes(rows, rejected))
                .sorted(Comparator.comparingLong(IndexEvolution::definedAt).reversed())
                .toList();
    }

    private static boolean hasKnownTypes(List<SinkEvent> events, BiConsumer<SinkEvent, String> rejected) {
        try {
            Mappings.columns(events.get(0).shape()).forEach(column -> requireKnown(column.schema()));
            return true;
        } catch (RejectedRowException e) {
            events.forEach(event -> rejected.accept(event, String.valueOf(e.getMessage())));
            return false;
        }
    }

    private static void requireKnown(Schema schema) {
        Mappings.members(schema).values().forEach(IndexEvolution::requireKnown);
    }

    private static long definedAt(List<SinkEvent> events) {
        return Mappings.columns(events.get(0).shape()).stream()
                .mapToLong(SourceColumn::definedAt)
                .reduce(KeyDefinition.of(events.get(0)).definedAt(), Math::max);
    }

    @Override
    public void close() {
        replacements.close();
    }
}
