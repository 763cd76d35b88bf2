package io.tailrace.sink.elasticsearch.documents;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import io.tailrace.sink.common.rows.JsonRows;
import java.io.IOException;
import java.io.UncheckedIOException;

/** A row's JSON as a tree that prints each number as it was written, or as a string where the server would refuse it. */
final class ExactJson {
    /** The server's parser takes no longer number. */
    static final int MAX_NUMBER_CHARS = 1000;

    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    private ExactJson() {}

    /** It looks at few characters of most rows. */
    static boolean mayHaveLongNumber(String json) {
        for (int at = 0; at < json.length(); at += MAX_NUMBER_CHARS / 4) {
            int end = at;
            while (end < json.length() && "0123456789.".indexOf(json.charAt(end)) >= 0) {
                if (++end - at > MAX_NUMBER_CHARS / 2) {
                    return true;
                }
            }
        }
        return false;
    }

    static JsonNode parse(String json) {
        try (JsonParser in = JsonRows.parser(json)) {
            in.nextToken();
            return read(in);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static JsonNode read(JsonParser in) throws IOException {
        if (in.isExpectedStartObjectToken()) {
            ObjectNode object = NODES.objectNode();
            for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
                in.nextToken();
                object.set(name, read(in));
            }
            return object;
        }
        if (in.isExpectedStartArrayToken()) {
            ArrayNode array = NODES.arrayNode();
            while (in.nextToken() != JsonToken.END_ARRAY) {
                array.add(read(in));
            }
            return array;
        }
        return in.hasToken(JsonToken.VALUE_STRING) || in.getTextLength() > MAX_NUMBER_CHARS
                ? NODES.textNode(in.getText())
                : NODES.rawValueNode(new RawValue(in.getText()));
    }
}
