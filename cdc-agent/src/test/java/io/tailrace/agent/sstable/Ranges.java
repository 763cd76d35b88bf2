package io.tailrace.agent.sstable;

import io.tailrace.core.bytes.ByteString;
import java.util.List;
import java.util.function.Predicate;

/** Owned ranges, as tests make and question them. */
public final class Ranges {
    private Ranges() {}

    public static OwnedRanges everything(String partitioner) {
        return OwnedRanges.of(partitioner, List.of(new OwnedRanges.Range("00", "00")));
    }

    /** Tests a partition key's raw bytes. */
    public static Predicate<ByteString> keysIn(OwnedRanges owned) {
        return key -> owned.ownsToken(owned.partitioner().tokenOf(key));
    }
}
