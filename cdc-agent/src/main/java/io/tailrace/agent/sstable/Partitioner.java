package io.tailrace.agent.sstable;

import com.datastax.oss.driver.internal.core.metadata.token.Murmur3Token;
import com.datastax.oss.driver.internal.core.metadata.token.Murmur3TokenFactory;
import com.datastax.oss.driver.internal.core.metadata.token.RandomToken;
import com.datastax.oss.driver.internal.core.metadata.token.RandomTokenFactory;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.types.NativeType;
import io.tailrace.core.types.SortKey;
import io.tailrace.support.errors.SetupException;
import java.math.BigInteger;
import java.util.HexFormat;

/** The order of partitions on the ring and in files. Tokens are given as bytes that sort the same way. */
enum Partitioner {
    MURMUR3("Murmur3Partitioner"),
    RANDOM("RandomPartitioner"),
    BYTE_ORDERED("ByteOrderedPartitioner");

    private static final String PACKAGE = "org.apache.cassandra.dht.";

    // Cassandra's Murmur3 differs from the standard one, so the driver's is the only library that fits.
    private static final Murmur3TokenFactory MURMUR3_TOKENS = new Murmur3TokenFactory();
    private static final RandomTokenFactory RANDOM_TOKENS = new RandomTokenFactory();

    private final String simpleName;

    Partitioner(String simpleName) {
        this.simpleName = simpleName;
    }

    static Partitioner named(String className) {
        for (Partitioner each : values()) {
            if (each.isNamed(className)) {
                return each;
            }
        }
        throw new SetupException("Tailrace cannot take snapshots under the partitioner " + className
                + ", only under Murmur3Partitioner, RandomPartitioner and ByteOrderedPartitioner."
                + " Set snapshot.mode=never.");
    }

    boolean isNamed(String className) {
        return className.equals(simpleName) || className.equals(PACKAGE + simpleName);
    }

    ByteString tokenOf(ByteString key) {
        return switch (this) {
            case MURMUR3 -> sortable(((Murmur3Token) MURMUR3_TOKENS.hash(key.buffer())).getValue());
            case RANDOM -> sortable(((RandomToken) RANDOM_TOKENS.hash(key.buffer())).getValue());
            case BYTE_ORDERED -> key;
        };
    }

    /** From a token as Cassandra prints it. */
    ByteString parse(String token) {
        return switch (this) {
            case MURMUR3 -> sortable(Long.parseLong(token));
            case RANDOM -> sortable(new BigInteger(token));
            case BYTE_ORDERED -> ByteString.wrap(HexFormat.of().parseHex(token));
        };
    }

    private static ByteString sortable(long token) {
        return ByteString.ofLong(token ^ Long.MIN_VALUE);
    }

    private static ByteString sortable(BigInteger token) {
        return SortKey.of(NativeType.VARINT, ByteString.wrap(token.toByteArray()));
    }

    @Override
    public String toString() {
        return simpleName;
    }
}
