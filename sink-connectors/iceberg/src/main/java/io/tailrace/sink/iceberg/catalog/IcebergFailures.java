package io.tailrace.sink.iceberg.catalog;

import io.tailrace.sink.common.spi.TableBlockedException;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigException;

/** Words a failure of the catalog, the store or the index. */
public final class IcebergFailures {
    private static final int MOST_CAUSES = 10;

    private IcebergFailures() {}

    public static String describe(Throwable failure) {
        if (failure instanceof TableBlockedException || failure instanceof ConfigException) {
            return String.valueOf(failure.getMessage());
        }
        Throwable root = Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(MOST_CAUSES)
                .reduce((outer, inner) -> inner)
                .orElseThrow();
        String text = line(failure);
        return (text.contains(String.valueOf(root.getMessage())) ? text : text + " (" + line(root) + ")")
                + ". Check the catalog, the storage, and the sink's permissions on both.";
    }

    private static String line(Throwable failure) {
        return failure.getClass().getSimpleName() + ": " + failure.getMessage();
    }
}
