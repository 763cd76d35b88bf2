package io.tailrace.core.merge;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.types.CqlType;
import org.jspecify.annotations.Nullable;

/** All that one row holds for one column, dead or alive. Times are seconds since the epoch. */
public sealed interface ColumnData permits Cell, Elements, Counter {
    /** Commutative, associative and idempotent. Both sides are of one class. */
    ColumnData merge(ColumnData other);

    /** What passes the sieve; null if nothing does. */
    @Nullable
    ColumnData filter(CellFilter sieve);

    boolean isLive(long now);

    /** What SELECT returns, in CQL's own encoding. */
    @Nullable
    ByteString read(CqlType type, long now);

    /** When the next live cell expires, or {@link Cell#NEVER}. */
    long nextExpiry(long now);

    /** The earliest second of deletion or expiry in it, past or future, or {@link Cell#NEVER}. */
    long firstDeath();

    long maxTimestamp();

    /** The same without values: it merges, expires and is deleted alike. Concealing twice changes nothing more. */
    ColumnData conceal();
}
