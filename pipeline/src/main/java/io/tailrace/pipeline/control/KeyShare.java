package io.tailrace.pipeline.control;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.pipeline.topics.VersionedJson;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/**
 * One agent's part in agreeing on the secret for the keys of excluded collections. Nothing in it gives the secret away.
 *
 * @param madeAt when the secret that it holds was made, in milliseconds
 * @param sealed that secret, for each node that lacks it, under that node's public key
 */
public record KeyShare(UUID node, ByteString publicKey, String secretId, long madeAt, Map<UUID, ByteString> sealed)
        implements ControlRecord {
    static final String KIND = "key";

    static KeyShare of(JsonNode json) {
        Map<UUID, ByteString> sealed = new HashMap<>();
        json.required("sealed").forEachEntry((node, hex) -> sealed.put(UUID.fromString(node), bytes(hex)));
        return new KeyShare(
                UUID.fromString(json.required("node").asText()),
                bytes(json.required("public_key")),
                json.required("secret_id").asText(),
                json.required("made_at_ms").asLong(),
                sealed);
    }

    private static ByteString bytes(JsonNode hex) {
        return ByteString.wrap(HexFormat.of().parseHex(hex.asText()));
    }

    @Override
    public String key() {
        return KIND + "/" + node;
    }

    @Override
    public byte[] value() {
        ObjectNode json = VersionedJson.object()
                .put("kind", KIND)
                .put("node", node.toString())
                .put("public_key", publicKey.hex())
                .put("secret_id", secretId)
                .put("made_at_ms", madeAt);
        ObjectNode byNode = json.putObject("sealed");
        new TreeMap<>(sealed).forEach((other, bytes) -> byNode.put(other.toString(), bytes.hex()));
        return VersionedJson.bytes(json);
    }
}
