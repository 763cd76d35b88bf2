package io.tailrace.cql;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.types.Column;
import java.math.BigInteger;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The Murmur3 tokens above one and up to another. No key has the lowest long as its token, so none is left out. */
public record TokenRange(long after, long upTo) {
    public static final TokenRange RING = new TokenRange(Long.MIN_VALUE, Long.MAX_VALUE);

    public TokenRange {
        if (after > upTo) {
            throw new IllegalArgumentException("a token range may not wrap around the ring");
        }
    }

    /** Ranges of equal width, in order, that hold each of this one's tokens once. */
    public List<TokenRange> split(int count) {
        return IntStream.range(0, count)
                .mapToObj(index -> new TokenRange(border(index, count), border(index + 1, count)))
                .toList();
    }

    private long border(int index, int count) {
        BigInteger start = BigInteger.valueOf(after);
        BigInteger width = BigInteger.valueOf(upTo).subtract(start);
        return width.multiply(BigInteger.valueOf(index))
                .divide(BigInteger.valueOf(count))
                .add(start)
                .longValueExact();
    }

    /** The condition of a SELECT that scans this range of the table. */
    public String condition(TableDefinition table) {
        String token = tokenOf(table);
        return token + " > " + after + " AND " + token + " <= " + upTo;
    }

    /** The selector of a row's token. */
    public static String tokenOf(TableDefinition table) {
        return table.columns(Column.Kind.PARTITION_KEY).stream()
                .map(column -> CqlIdentifier.fromInternal(column.name()).asCql(false))
                .collect(Collectors.joining(", ", "token(", ")"));
    }
}
