package io.tailrace.pipeline.control;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.events.RowImage;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/** A primary key in a control record: each part's CQL bytes in hexadecimal. A static-only row has no clustering. */
final class RowKeys {
    private RowKeys() {}

    static JsonNode toJson(RowImage row) {
        ObjectNode json = JsonNodeFactory.instance.objectNode();
        row.key().components().stream().map(ByteString::hex).forEach(json.putArray("partition")::add);
        List<ByteString> clustering = row.clustering();
        if (clustering != null) {
            clustering.stream().map(ByteString::hex).forEach(json.putArray("clustering")::add);
        }
        return json;
    }

    static RowImage fromJson(JsonNode json) {
        return new RowImage(
                PartitionKey.of(parts(json.required("partition"))),
                json.has("clustering") ? parts(json.get("clustering")) : null,
                Map.of());
    }

    private static List<ByteString> parts(JsonNode list) {
        return list.valueStream()
                .map(part -> ByteString.wrap(HexFormat.of().parseHex(part.asText())))
                .toList();
    }
}
