package io.tailrace.reconciler.store;

import io.tailrace.core.bytes.ByteString;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One task's sorted, transactional state. */
public interface Store {
    @Nullable
    ByteBuffer get(ByteString key);

    void put(ByteString key, byte[] value);

    void delete(ByteString key);

    /** The first keys that are at least {@code from} and less than {@code until}. */
    List<ByteString> keys(ByteString from, ByteString until, int limit);
}
