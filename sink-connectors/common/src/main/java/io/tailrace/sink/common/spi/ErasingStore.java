package io.tailrace.sink.common.spi;

import java.util.Set;
import java.util.function.LongPredicate;

/** The store of a target that holds each row as one document, which it can rewrite without some of its columns. */
public interface ErasingStore extends TargetStore {
    /**
     * Goes through the rows that {@link #scan} finds, and may take as long. A row keeps its version, and is left alone if
     * a later one arrives meanwhile.
     *
     * @param columns by their CQL names
     * @param isErased takes the version of each row that has a value in one of them, and may throw
     */
    void erase(String place, Set<String> columns, LongPredicate isErased);
}
