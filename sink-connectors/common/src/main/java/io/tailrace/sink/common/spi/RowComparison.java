package io.tailrace.sink.common.spi;

import io.tailrace.sink.common.rows.RejectedRowException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a target holds under one event's key.
 *
 * @param addresses of the copies that are there
 * @param isWhole whether every copy that the sink would write is there
 * @param differing the columns, by their CQL names, that are not as in the event; none for a delete
 * @param unfit why the target cannot hold the event's row, if it cannot
 */
public record RowComparison(
        List<String> addresses,
        boolean isWhole,
        List<String> differing,
        @Nullable String unfit) {
    public static final RowComparison NOTHING = new RowComparison(List.of(), false, List.of(), null);

    public static RowComparison at(String address, List<String> differing) {
        return new RowComparison(List.of(address), true, differing, null);
    }

    public static RowComparison unfit(RejectedRowException reason) {
        return new RowComparison(List.of(), false, List.of(), reason.getMessage());
    }
}
