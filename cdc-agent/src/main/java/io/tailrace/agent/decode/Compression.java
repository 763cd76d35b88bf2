package io.tailrace.agent.decode;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;
import io.tailrace.support.errors.SetupException;
import java.io.IOException;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import net.jpountz.lz4.LZ4Exception;
import net.jpountz.lz4.LZ4Factory;
import org.xerial.snappy.Snappy;

/** The block formats of the compressors that Cassandra ships. */
public enum Compression {
    LZ4,
    SNAPPY,
    DEFLATE,
    ZSTD,
    NOOP;

    /** Cassandra puts the plain length before an LZ4 block. */
    private static final int LZ4_PREFIX = 4;

    /** The format of a compressor class, named with or without its package. */
    public static Compression named(String className) {
        return switch (className.substring(className.lastIndexOf('.') + 1)) {
            case "LZ4Compressor" -> LZ4;
            case "SnappyCompressor" -> SNAPPY;
            case "DeflateCompressor" -> DEFLATE;
            case "ZstdCompressor" -> ZSTD;
            case "NoopCompressor" -> NOOP;
            default ->
                throw new SetupException("Tailrace cannot read commit logs compressed with " + className
                        + ". Set commitlog_compression to LZ4Compressor, SnappyCompressor, DeflateCompressor or"
                        + " ZstdCompressor, or remove it.");
        };
    }

    /** Whether the block is sound and expands to exactly the size of {@code plain}, which it then fills. */
    public boolean expand(byte[] block, int from, int length, byte[] plain) {
        try {
            long expanded = switch (this) {
                case LZ4 ->
                    length < LZ4_PREFIX
                            ? -1
                            : LZ4Factory.safeInstance()
                                    .safeDecompressor()
                                    .decompress(block, from + LZ4_PREFIX, length - LZ4_PREFIX, plain, 0);
                case SNAPPY ->
                    Snappy.uncompressedLength(block, from, length) == plain.length
                            ? Snappy.uncompress(block, from, length, plain, 0)
                            : -1;
                case DEFLATE -> inflate(block, from, length, plain);
                case ZSTD -> Zstd.decompressByteArray(plain, 0, plain.length, block, from, length);
                case NOOP -> {
                    System.arraycopy(block, from, plain, 0, Math.min(length, plain.length));
                    yield length;
                }
            };
            return expanded == plain.length;
        } catch (IOException | DataFormatException | LZ4Exception | ZstdException e) {
            return false;
        }
    }

    private static int inflate(byte[] block, int from, int length, byte[] plain) throws DataFormatException {
        Inflater inflater = new Inflater();
        try {
            inflater.setInput(block, from, length);
            return inflater.inflate(plain) + inflater.inflate(new byte[1]);
        } finally {
            inflater.end();
        }
    }
}
