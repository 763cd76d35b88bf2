package io.tailrace.verifier.source;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DefaultConsistencyLevel;
import com.datastax.oss.driver.api.core.DriverException;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.cql.Statement;
import com.datastax.oss.driver.api.core.servererrors.QueryValidationException;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.types.Column;
import io.tailrace.cql.Pages;
import io.tailrace.cql.Throttle;
import io.tailrace.cql.TokenRange;
import io.tailrace.events.RowImage;
import io.tailrace.support.errors.SetupException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One table as SELECT shows it, in CQL's own bytes. Methods throw {@link DriverException}. */
public final class SourceRows {
    /** @param done the part of the scan that lies behind, or a negative number if the partitioner does not tell */
    public record Page(List<RowImage> rows, double done) {}

    private static final int FIRST_PAGE_ROWS = 32;
    private static final int MAX_PAGE_ROWS = 5000;
    private static final long PAGE_BYTES = 2 << 20;
    private static final int MAX_LOOKUPS = 128;
    private static final int SAMPLE_RANGES = 256;
    private static final int TRIES = 3;

    private final CqlSession session;
    private final TableDefinition table;
    private final ConsistencyLevel consistency;
    private final Throttle throttle;
    private final List<Column> columns;
    private final boolean hasRing;
    private final String select;
    private final PreparedStatement byKey;
    private final PreparedStatement firstOfPartition;
    /** Follows the size of the rows, so that a page fits in memory however large they are (Bounded). */
    private int pageRows = FIRST_PAGE_ROWS;

    private long scanned;

    public SourceRows(CqlSession session, TableDefinition table, String consistency, Throttle throttle) {
        this.session = session;
        this.table = table;
        this.consistency = DefaultConsistencyLevel.valueOf(consistency);
        this.throttle = throttle;
        this.columns = table.visibleColumns();
        this.hasRing = session.execute("SELECT partitioner FROM system.local WHERE key = 'local'").all().stream()
                .anyMatch(local -> String.valueOf(local.getString(0)).endsWith("Murmur3Partitioner"));
        this.select =
                columns.stream().map(column -> quote(column.name())).collect(Collectors.joining(", ", "SELECT ", ", "))
                        + TokenRange.tokenOf(table) + " FROM "
                        + quote(table.name().keyspace()) + "."
                        + quote(table.name().table());
        this.byKey = session.prepare(select + where(table.primaryKey()));
        this.firstOfPartition = session.prepare(select + where(table.columns(Column.Kind.PARTITION_KEY)) + " LIMIT 1");
    }

    /** Reads all rows, or those in a random share of the ring, until the consumer returns false. */
    public void scan(double share, Predicate<Page> consumer) {
        if (share >= 1) {
            scan(select, consumer);
            return;
        }
        if (!hasRing) {
            throw new SetupException("A sample needs Murmur3Partitioner. Leave out --sample.");
        }
        long before = scanned;
        for (TokenRange slice : TokenRange.RING.split(SAMPLE_RANGES)) {
            long width = (long) ((slice.upTo() - slice.after()) * share);
            long start = ThreadLocalRandom.current()
                    .nextLong(slice.after(), Math.max(slice.after() + 1, slice.upTo() - width));
            long end = slice.upTo() - start < width ? slice.upTo() : start + width;
            if (!scan(select + " WHERE " + new TokenRange(start, end).condition(table), consumer)) {
                return;
            }
        }
        if (scanned == before) {
            // A sample of nothing would call an empty sink equal, so a table's first page stands in for it.
            scan(select, page -> {
                var unused = consumer.test(page);
                return false;
            });
        }
    }

    /** Each page is fetched while the one before it is compared. */
    private boolean scan(String query, Predicate<Page> consumer) {
        SimpleStatement statement = SimpleStatement.newInstance(query);
        throttle.await();
        CompletionStage<AsyncResultSet> next = send(statement);
        while (true) {
            SimpleStatement sent = statement;
            AsyncResultSet result = await(next, () -> send(sent));
            List<RowImage> rows = new ArrayList<>();
            double done = -1;
            for (Row row : result.currentPage()) {
                rows.add(image(row));
                done = hasRing ? 0.5 + row.getLong(columns.size()) / 0x1p64 : -1;
            }
            scanned += rows.size();
            resize(rows);
            throttle.charge(rows.size());
            if (result.hasMorePages()) {
                statement = statement.setPagingState(result.getExecutionInfo().getPagingState());
                throttle.await();
                next = send(statement);
            }
            if (!rows.isEmpty() && !consumer.test(new Page(rows, done))) {
                return false;
            }
            if (!result.hasMorePages()) {
                return true;
            }
        }
    }

    /** Splits a list into parts of the size that {@link #lookUp} should get. */
    public <T> List<List<T>> batches(List<T> all) {
        int step = throttle.pageSize(Math.min(MAX_LOOKUPS, pageRows));
        return IntStream.iterate(0, from -> from < all.size(), from -> from + step)
                .mapToObj(from -> all.subList(from, Math.min(all.size(), from + step)))
                .toList();
    }

    /** The row of each key, in order. */
    public List<Optional<RowImage>> lookUp(List<RowImage> keys) {
        throttle.await();
        throttle.charge(keys.size());
        List<CompletionStage<Optional<Row>>> answers =
                keys.stream().map(this::first).toList();
        List<Optional<RowImage>> rows = new ArrayList<>();
        for (RowImage key : keys) {
            rows.add(await(answers.get(rows.size()), () -> first(key))
                    .map(this::image)
                    .filter(row -> (key.clustering() == null) == (row.clustering() == null)));
        }
        return rows;
    }

    public boolean hasAny(List<RowImage> keys) {
        return batches(keys).stream().anyMatch(batch -> lookUp(batch).stream().anyMatch(Optional::isPresent));
    }

    /** SELECT shows a static-only row when its partition has no other. */
    private CompletionStage<Optional<Row>> first(RowImage key) {
        List<ByteString> parts = new ArrayList<>(key.key().components());
        parts.addAll(Objects.requireNonNullElse(key.clustering(), List.of()));
        BoundStatement statement = (key.clustering() == null ? firstOfPartition : byKey).bind();
        for (int i = 0; i < parts.size(); i++) {
            statement = statement.setBytesUnsafe(i, parts.get(i).buffer());
        }
        return Pages.first(send(statement));
    }

    private CompletionStage<AsyncResultSet> send(Statement<?> statement) {
        return session.executeAsync(statement
                .setPageSize(throttle.pageSize(pageRows))
                .setConsistencyLevel(consistency)
                .setIdempotent(true));
    }

    private <T> T await(CompletionStage<T> sent, Supplier<CompletionStage<T>> retry) {
        CompletionStage<T> answer = sent;
        for (int tries = 1; ; tries++) {
            try {
                return answer.toCompletableFuture().join();
            } catch (CompletionException e) {
                if (!(e.getCause() instanceof DriverException failure)) {
                    throw e;
                }
                if (tries == TRIES || failure instanceof QueryValidationException) {
                    throw failure;
                }
                Throttle.pause(Duration.ofSeconds(tries));
                pageRows = FIRST_PAGE_ROWS;
                answer = retry.get();
            }
        }
    }

    private void resize(List<RowImage> rows) {
        long bytes = 1;
        for (RowImage row : rows) {
            bytes += row.key().raw().size()
                    + row.values().values().stream().mapToLong(ByteString::size).sum();
        }
        long limit = Math.min(MAX_PAGE_ROWS, 4L * pageRows);
        if (!rows.isEmpty()) {
            pageRows = (int) Math.max(1, Math.min(limit, PAGE_BYTES * rows.size() / bytes));
        }
    }

    private RowImage image(Row row) {
        List<ByteString> components = new ArrayList<>();
        List<ByteString> clustering = new ArrayList<>();
        Map<String, ByteString> values = new HashMap<>();
        boolean isStaticRow = false;
        for (int i = 0; i < columns.size(); i++) {
            Column column = columns.get(i);
            ByteBuffer bytes = row.getBytesUnsafe(i);
            if (bytes == null) {
                isStaticRow |= column.isKey();
            } else {
                ByteString value = ByteString.read(bytes.duplicate(), bytes.remaining());
                switch (column.kind()) {
                    case PARTITION_KEY -> components.add(value);
                    case CLUSTERING -> clustering.add(value);
                    case STATIC, REGULAR -> values.put(column.name(), value);
                }
            }
        }
        return new RowImage(PartitionKey.of(components), isStaticRow ? null : clustering, values);
    }

    private static String where(List<Column> key) {
        return key.stream()
                .map(column -> quote(column.name()) + " = ?")
                .collect(Collectors.joining(" AND ", " WHERE ", ""));
    }

    private static String quote(String name) {
        return CqlIdentifier.fromInternal(name).asCql(false);
    }
}
