package io.tailrace.sink.redis.keys;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.tailrace.sink.common.rows.JsonRows;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.settings.Template;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The keys that one template of a mirror gives one table, and the way back from such a key to its row's. */
public final class KeyPattern {
    /** Stands for a part of the primary key while a template is filled. No setting or name has it. */
    private static final String PART = "\0";

    private final List<String> literals;
    /** The place in the primary key of each part, in the order of the template. */
    private final List<Integer> places;

    private final int keySize;
    private @Nullable Pattern pattern;

    /** @param filled a template with {@link #PART} for each part */
    private KeyPattern(String filled, List<Integer> places, int keySize) {
        this.places = places;
        this.keySize = keySize;
        literals = Stream.of(filled.split(PART, -1)).toList();
    }

    private Matcher matcher(String key) {
        if (pattern == null) {
            pattern = Pattern.compile(literals.stream().map(Pattern::quote).collect(Collectors.joining("([^:{}]*)")));
        }
        return pattern.matcher(key);
    }

    public static List<KeyPattern> of(KeyFormats formats, SinkEvent example) {
        List<Template> own = formats.ownOf(example);
        List<String> names = example.keyNames();
        if (own.isEmpty()) {
            String parts = String.join(":", Collections.nCopies(names.size(), PART));
            Template general = formats.generalFormat();
            int times = Collections.frequency(general.variables(), KeyFormats.KEY);
            return List.of(new KeyPattern(
                    general.nameOf(example, key -> parts),
                    IntStream.range(0, times * names.size())
                            .mapToObj(part -> part % names.size())
                            .toList(),
                    names.size()));
        }
        return own.stream()
                .map(template -> new KeyPattern(
                        template.fill(column -> PART),
                        template.variables().stream().map(names::indexOf).toList(),
                        names.size()))
                .toList();
    }

    /** One that only matches keys. */
    static KeyPattern of(Template own) {
        return new KeyPattern(own.fill(column -> PART), List.of(), 0);
    }

    /** As a JSON array, for each pattern, of the texts around its parts. */
    public static String toPlace(List<KeyPattern> patterns) {
        ArrayNode place = JsonNodeFactory.instance.arrayNode();
        patterns.forEach(pattern -> pattern.literals.forEach(place.addArray()::add));
        return place.toString();
    }

    /** They only match keys. */
    public static List<KeyPattern> ofPlace(String place) {
        return JsonRows.parseOrMissing(place)
                .valueStream()
                .map(texts -> texts.valueStream().map(JsonNode::asText).collect(Collectors.joining(PART)))
                .map(filled -> new KeyPattern(filled, List.of(), 0))
                .toList();
    }

    /** Whether one key could match both. Between two colons there is one part at most, and it has no colon. */
    boolean overlaps(KeyPattern other) {
        String[] ours = String.join(PART, literals).split(":", -1);
        String[] theirs = String.join(PART, other.literals).split(":", -1);
        return ours.length == theirs.length
                && IntStream.range(0, ours.length)
                        .allMatch(i -> overlap(ours[i], theirs[i]) || overlap(theirs[i], ours[i]));
    }

    private static boolean overlap(String one, String other) {
        String[] ends = one.split(PART, -1);
        String[] others = other.split(PART, -1);
        if (ends.length == 1) {
            return one.equals(other);
        }
        if (others.length == 1) {
            return other.matches(Pattern.quote(ends[0]) + "[^{}]*" + Pattern.quote(ends[1]));
        }
        return ends[0].startsWith(others[0])
                && (ends[1].endsWith(others[1]) || others[1].endsWith(ends[1]))
                && !hasBrace(ends[0].substring(others[0].length()));
    }

    private static boolean hasBrace(String text) {
        return text.contains("{") || text.contains("}");
    }

    /** For SCAN. It takes in more than {@link #matches} does. */
    public String glob() {
        StringJoiner glob = new StringJoiner("*");
        literals.forEach(literal -> glob.add(literal.replaceAll("[\\\\*?\\[\\]]", "\\\\$0")));
        return glob.toString();
    }

    public boolean matches(String key) {
        return matcher(key).matches();
    }

    public List<@Nullable String> keyParts(String key) {
        Matcher parts = matcher(key);
        if (!parts.matches() || !IntStream.range(0, keySize).allMatch(places::contains)) {
            throw new IllegalArgumentException("not a key of this template");
        }
        List<@Nullable String> values = new ArrayList<>();
        for (int place = 0; place < keySize; place++) {
            values.add(KeyFormats.unescape(Objects.requireNonNull(parts.group(places.indexOf(place) + 1))));
        }
        return values;
    }
}
