package io.tailrace.sink.elasticsearch.documents;

import com.fasterxml.jackson.databind.JsonNode;
import io.tailrace.sink.common.rows.Hashes;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Names the fields of one holder: a mapping, or an object in one. A field has its column's name unless the server would
 * refuse that, or take it for part of another column. Documents hold the other names: they must never change.
 *
 * @param neighbours the names of the columns that share the holder, or once did
 * @param takesFields whether the sink will map those that it lacks
 */
public record FieldNames(JsonNode holder, Collection<String> neighbours, boolean isTop, boolean takesFields) {
    private static final int HASH_DIGITS = 12;

    private static final Pattern SUFFIX = Pattern.compile("_[0-9a-f]{" + HASH_DIGITS + "}$");

    /** The servers' own fields, at the top of a document. */
    private static final Set<String> RESERVED = Set.of(("_id _index _source _routing _version _seq_no _primary_term"
                    + " _field_names _ignored _ignored_source _doc_count _nested_path _tier _size _feature _tsid"
                    + " _ts_routing_hash _data_stream_timestamp _index_mode _inference_fields")
            .split(" ", -1));

    public static String hash(String text) {
        return Hashes.hex(text, HASH_DIGITS);
    }

    public static String spare(String name) {
        return name.replace('.', '_') + "_" + hash(name);
    }

    /** For a value that its column's field cannot index. */
    public static String unindexed(String name) {
        return spare(name) + "_unindexed";
    }

    /** Wherever a document may have a column's value. */
    static List<String> all(String name) {
        return List.of(name, spare(name), unindexed(name));
    }

    /** Tells the fields of a document that hold the columns' values, or an earlier type's that were kept under a suffix. */
    public static Predicate<String> ofColumns(Set<String> columns, JsonNode mapping) {
        Set<String> names = columns.stream().flatMap(name -> all(name).stream()).collect(Collectors.toSet());
        return field -> names.contains(field)
                || (Mappings.find(mapping, field).isMissingNode()
                        && names.contains(SUFFIX.matcher(field).replaceFirst("")));
    }

    String of(String name, boolean isObject) {
        String spare = spare(name);
        if (has(spare)) {
            return spare;
        }
        if (has(name)) {
            return !isObject && isOnlyAPrefix(name) ? spare : name;
        }
        List<String> steps = List.of(name.split("\\.", -1));
        boolean isRefused = steps.stream().anyMatch(String::isBlank) || (isTop && RESERVED.contains(steps.get(0)));
        return isRefused || prefixes(steps).anyMatch(this::isTaken) ? spare : name;
    }

    private boolean has(String name) {
        return !Mappings.find(holder, name).isMissingNode();
    }

    /** The server made an object {@code a} for a column {@code a.b}. */
    private boolean isOnlyAPrefix(String name) {
        return Mappings.kind(Mappings.find(holder, name)).equals(Mappings.OBJECT)
                && neighbours.stream().anyMatch(other -> other.startsWith(name + ".") && has(other));
    }

    private Stream<String> prefixes(List<String> steps) {
        return holder.path("subobjects").asBoolean(true)
                ? Stream.iterate(1, end -> end < steps.size(), end -> end + 1)
                        .map(end -> String.join(".", steps.subList(0, end)))
                : Stream.empty();
    }

    private boolean isTaken(String prefix) {
        return (takesFields && neighbours.contains(prefix))
                || (has(prefix) && !Mappings.kind(Mappings.find(holder, prefix)).equals(Mappings.OBJECT));
    }
}
