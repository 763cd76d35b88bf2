package io.tailrace.agent.commitlog.segment;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.agent.decode.Compression;
import io.tailrace.support.errors.SetupException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * The start of a segment file.
 *
 * @param length where the first sync marker lies
 * @param compression null for a plain segment
 */
public record SegmentHeader(int length, @Nullable Compression compression) {
    private static final int FIXED_BYTES = 14;
    private static final ObjectMapper JSON = new ObjectMapper();

    /** Null if the header is not all there, is garbled or belongs to another segment. */
    public static @Nullable SegmentHeader read(SegmentFile file, SegmentName name) throws IOException {
        if (name.version() != 7 && name.version() != 8) {
            throw new SetupException(name + " has commit log version " + name.version()
                    + ", and Tailrace reads 7 and 8 (Cassandra 4.0 to 5.0). Use a release that supports this node.");
        }
        ByteBuffer fixed = file.read(0, FIXED_BYTES);
        if (fixed.remaining() < FIXED_BYTES || fixed.getInt() != name.version() || fixed.getLong() != name.id()) {
            return null;
        }
        int jsonLength = Short.toUnsignedInt(fixed.getShort());
        ByteBuffer rest = file.read(FIXED_BYTES, jsonLength + Integer.BYTES);
        if (rest.remaining() < jsonLength + Integer.BYTES) {
            return null;
        }
        byte[] json = new byte[jsonLength];
        rest.get(json);
        CRC32 crc = new CRC32();
        crc.update(ByteBuffer.allocate(16)
                .putInt(name.version())
                .putInt((int) name.id())
                .putInt((int) (name.id() >>> 32))
                .putInt(jsonLength)
                .flip());
        crc.update(json);
        if ((int) crc.getValue() != rest.getInt()) {
            return null;
        }
        JsonNode parameters;
        try {
            parameters = JSON.readTree(json);
        } catch (IOException notJson) {
            return null;
        }
        if (parameters.has("encCipher")) {
            throw new SetupException(name + " is encrypted, and Tailrace cannot read encrypted commit logs. Switch off"
                    + " transparent_data_encryption_options, and move the encrypted segments out of cdc_raw.");
        }
        JsonNode compressor = parameters.get("compressionClass");
        return new SegmentHeader(
                FIXED_BYTES + jsonLength + Integer.BYTES,
                compressor == null ? null : Compression.named(compressor.asText()));
    }
}
