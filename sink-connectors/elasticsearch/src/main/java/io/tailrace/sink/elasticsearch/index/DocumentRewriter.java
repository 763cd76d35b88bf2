package io.tailrace.sink.elasticsearch.index;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.sink.elasticsearch.client.BulkWriter;
import io.tailrace.sink.elasticsearch.client.ElasticsearchSettings;
import io.tailrace.sink.elasticsearch.client.Reply;
import io.tailrace.sink.elasticsearch.client.Scroll.Hit;
import io.tailrace.sink.elasticsearch.documents.DocumentEncoder;
import io.tailrace.sink.elasticsearch.documents.FieldNames;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads an index's documents and writes them with their versions. Several tasks may do so at once, or again. */
public final class DocumentRewriter {
    private static final int FIRST_READ = 10;
    private static final int LARGEST_READ = 1000;

    private final Index from;

    private final boolean isInPlace;
    private final BulkWriter bulk;

    /** Changes a source, given with its version, and returns whether it is to be written. */
    private final BiPredicate<ObjectNode, Long> change;

    private int largest;

    private DocumentRewriter(Index from, Index to, BiPredicate<ObjectNode, Long> change) {
        this.from = from;

        this.change = change;
        isInPlace = from.name().equals(to.name());
        bulk = to.bulk();
    }

    /** Fills a successor, so that readers find the rows there at once. The replay that follows fixes what this misses. */
    static void copy(Index old, Index next, ElasticsearchSettings settings) {
        List<List<String>> stale = next.metadata().stalePaths();
        // The rows that were kept after their delete are nowhere else.
        String keptAs = settings.passesDeletes() ? "" : "_" + FieldNames.hash(old.uuid());
        if (!stale.contains(List.<String>of())) {
            old.scan(new DocumentRewriter(old, next, (row, version) -> {
                stale.forEach(path -> DocumentEncoder.remove(row, path, keptAs));
                return true;
            })::rewrite);
        }
    }

    /** As {@code ErasingStore.erase}. */
    public static void erase(Index index, Set<String> columns, LongPredicate isErased) {
        Predicate<String> isExcluded = FieldNames.ofColumns(columns, index.mapping());
        BiPredicate<ObjectNode, Long> change = (row, version) ->
                row.properties().removeIf(field -> !field.getValue().isNull() && isExcluded.test(field.getKey()))
                        && isErased.test(version);
        index.scanRows(new DocumentRewriter(index, index, change)::rewrite);
    }

    private void rewrite(List<Hit> hits) {
        for (int at = 0; at < hits.size(); ) {
            int size = largest == 0
                    ? FIRST_READ
                    : Math.max(1, Math.min(LARGEST_READ, from.client().bulkBytes() / largest));
            Map<String, @Nullable String> routings = new HashMap<>();
            hits.subList(at, Math.min(hits.size(), at + size)).forEach(hit -> routings.put(hit.id(), hit.routing()));
            from.client().get(from.name(), routings.keySet(), routings::get).forEach(this::write);
            at += size;
        }
        bulk.flush();
    }

    private void write(String id, JsonNode document) {
        long version = document.path("_version").asLong();
        largest = Math.max(largest, document.toString().length());
        if (document.get("_source") instanceof ObjectNode row && change.test(row, version)) {
            ObjectNode target =
                    BulkWriter.versioned(id, version, document.path("_routing").textValue());
            // A slow task's copy must not replace what the replay has written since.
            bulk.add(
                    "index",
                    isInPlace ? target : target.put("version_type", "external"),
                    row.toString(),
                    this::refused);
        }
    }

    /** The replay brings a row that a copy lacks. */
    private void refused(Reply answer) {
        if (isInPlace) {
            throw answer.failure("erase a column in " + from.name());
        }
    }
}
