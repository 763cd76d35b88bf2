package io.tailrace.sink.common.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads back the JSON of {@link CanonicalJson}, with values of any length and every digit of a number. */
public final class JsonRows {
    private static final JsonMapper JSON = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxStringLength(Integer.MAX_VALUE)
                            .maxNameLength(Integer.MAX_VALUE)
                            .maxNumberLength(Integer.MAX_VALUE)
                            .build())
                    .build())
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS, DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();

    private JsonRows() {}

    public static JsonParser parser(String json) throws IOException {
        return JSON.createParser(json);
    }

    public static JsonNode parseOrMissing(String json) {
        return parseOrMissing(json.getBytes(UTF_8));
    }

    /** A missing node for what is not JSON, such as a proxy's page. */
    public static JsonNode parseOrMissing(byte[] json) {
        try {
            return JSON.readTree(json);
        } catch (IOException e) {
            return MissingNode.getInstance();
        }
    }

    /** Each column of a stored row as JSON. */
    public static Map<String, String> values(JsonNode row) {
        Map<String, String> values = new LinkedHashMap<>();
        row.forEachEntry((name, value) -> values.put(name, value.toString()));
        return values;
    }

    /** A part of a key in the form of {@link SinkEvent#keyParts}. */
    public static @Nullable String keyPart(JsonNode value) {
        return isNull(value) ? null : value.isContainerNode() ? value.toString() : value.asText();
    }

    /**
     * The columns, present or dropped, in which a stored row differs from an event's. An absent field counts as a null: a
     * row is not written again when its table or one of its types gains one.
     */
    public static List<String> differing(SinkEvent event, JsonNode held) {
        JsonNode wanted = parseOrMissing(event.json());
        return Stream.concat(
                        wanted.propertyStream().map(field -> field.getKey()), event.shape().dropped().keySet().stream())
                .filter(column -> !areEqual(wanted.path(column), held.path(column)))
                .toList();
    }

    private static boolean areEqual(JsonNode one, JsonNode other) {
        if (one.isNumber() && other.isNumber()) {
            return one.decimalValue().compareTo(other.decimalValue()) == 0;
        }
        if (one.isObject() && other.isObject()) {
            return one.propertyStream().allMatch(field -> areEqual(field.getValue(), other.path(field.getKey())))
                    && other.propertyStream().allMatch(field -> one.has(field.getKey()) || isNull(field.getValue()));
        }
        if (one.isArray() && other.isArray()) {
            return one.size() == other.size()
                    && IntStream.range(0, one.size()).allMatch(i -> areEqual(one.get(i), other.get(i)));
        }
        return isNull(one) ? isNull(other) : one.equals(other);
    }

    private static boolean isNull(JsonNode value) {
        return value.isNull() || value.isMissingNode();
    }
}
