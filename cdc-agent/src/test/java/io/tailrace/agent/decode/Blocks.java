package io.tailrace.agent.decode;

import com.github.luben.zstd.Zstd;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Locale;
import java.util.zip.DeflaterOutputStream;
import net.jpountz.lz4.LZ4Factory;
import org.xerial.snappy.Snappy;

/** Compresses as Cassandra's compressors do, for tests that go on to damage the result. */
public final class Blocks {
    private Blocks() {}

    public static String className(Compression compression) {
        String name = compression.name();
        return (compression == Compression.LZ4
                        ? name
                        : name.charAt(0) + name.substring(1).toLowerCase(Locale.ROOT)) + "Compressor";
    }

    public static byte[] compress(Compression compression, byte[] plain) throws IOException {
        return switch (compression) {
            case LZ4 -> {
                byte[] block = LZ4Factory.safeInstance().fastCompressor().compress(plain);
                yield ByteBuffer.allocate(Integer.BYTES + block.length)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putInt(plain.length)
                        .put(block)
                        .array();
            }
            case SNAPPY -> Snappy.compress(plain);
            case DEFLATE -> {
                ByteArrayOutputStream block = new ByteArrayOutputStream();
                try (DeflaterOutputStream out = new DeflaterOutputStream(block)) {
                    out.write(plain);
                }
                yield block.toByteArray();
            }
            case ZSTD -> Zstd.compress(plain);
            case NOOP -> plain;
        };
    }
}
