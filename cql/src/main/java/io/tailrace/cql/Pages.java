package io.tailrace.cql;

import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/**
 * Reads an answer until the server says that it has ended. ScyllaDB sends an empty page after 10,000 tombstones, and
 * the driver's own {@code all()}, {@code one()} and iterator take that for the end.
 */
public final class Pages {
    private Pages() {}

    public static CompletionStage<List<Row>> all(CompletionStage<AsyncResultSet> answer) {
        return read(answer, Integer.MAX_VALUE, new ArrayList<>());
    }

    public static CompletionStage<Optional<Row>> first(CompletionStage<AsyncResultSet> answer) {
        return read(answer, 1, new ArrayList<>())
                .thenApply(rows -> rows.stream().findFirst());
    }

    private static CompletionStage<List<Row>> read(CompletionStage<AsyncResultSet> answer, int enough, List<Row> rows) {
        return answer.thenCompose(page -> {
            page.currentPage().forEach(rows::add);
            return rows.size() < enough && page.hasMorePages()
                    ? read(page.fetchNextPage(), enough, rows)
                    : CompletableFuture.completedFuture(rows);
        });
    }
}
