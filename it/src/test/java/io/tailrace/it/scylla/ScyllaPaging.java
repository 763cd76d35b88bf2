package io.tailrace.it.scylla;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.datastax.oss.protocol.internal.ProtocolConstants.ErrorCode;
import com.datastax.oss.protocol.internal.request.Query;
import com.datastax.oss.protocol.internal.request.query.QueryOptions;
import com.datastax.oss.protocol.internal.response.result.DefaultRows;
import com.datastax.oss.protocol.internal.response.result.Rows;
import com.datastax.oss.protocol.internal.response.result.RowsMetadata;
import io.tailrace.core.tables.TableName;
import io.tailrace.it.scylla.CqlRelay.Exchange;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Makes Cassandra's answers page as ScyllaDB's may. The cluster appears as one node, so that no query goes past it. */
public final class ScyllaPaging {
    private static final long EMPTY_PAGE = 0x656d707479706167L;
    private static final int EMPTY_IN_A_ROW = 2;

    private final AtomicInteger pages = new AtomicInteger();
    private final AtomicInteger omissions = new AtomicInteger();
    private volatile TableName omitted;
    private volatile TableName denied;

    /** Has the schema lack a table that exists. Null ends that. */
    public void omitFromSchema(TableName table) {
        omitted = table;
    }

    /** Takes away the right to read a table's log. Null ends that. */
    public void denyLogOf(TableName table) {
        denied = table;
    }

    public int omissions() {
        return omissions.get();
    }

    Exchange exchange(Query query) {
        String cql = query.query;
        if (cql.contains("system.peers")) {
            return new Exchange(query, rows -> page(rows, List.of(), null));
        }
        TableName table = denied;
        if (table != null && cql.contains(table.keyspace() + "\".\"" + table.table() + "_scylla_cdc_log")) {
            return new Exchange(
                    query,
                    rows -> new com.datastax.oss.protocol.internal.response.Error(
                            ErrorCode.UNAUTHORIZED, "no SELECT permission"));
        }
        if (cql.contains(".cdc_streams ")) {
            return new Exchange(from(query, null), rows -> byToken(rows, query.options));
        }
        ByteBuffer state = query.options.pagingState;
        boolean followsEmpty = state != null && state.remaining() > Long.BYTES && state.getLong(0) == EMPTY_PAGE;
        int sent = followsEmpty ? state.get(Long.BYTES) : 0;
        ByteBuffer real =
                followsEmpty ? state.duplicate().position(Long.BYTES + 1).slice() : state;
        boolean hasTombstones = query.options.pageSize > 0
                && !cql.contains("system.local")
                && (followsEmpty || cql.contains("system_schema.") || pages.incrementAndGet() % 5 == 0);
        if (hasTombstones && sent < EMPTY_IN_A_ROW) {
            ByteBuffer rest = real == null ? ByteBuffer.allocate(0) : real.duplicate();
            ByteBuffer next = ByteBuffer.allocate(Long.BYTES + 1 + rest.remaining())
                    .putLong(EMPTY_PAGE)
                    .put((byte) (sent + 1))
                    .put(rest)
                    .flip();
            return new Exchange(from(query, real), rows -> page(rows, List.of(), next));
        }
        return new Exchange(from(query, real), rows -> cql.contains("system_schema.tables") ? omit(rows) : rows);
    }

    /** It lists streams by token, and resumes by their bytes. Here one stream fills a page. */
    private static Rows byToken(Rows rows, QueryOptions asked) {
        Comparator<ByteBuffer> byBytes = (one, other) -> Long.compareUnsigned(one.getLong(0), other.getLong(0));
        List<List<ByteBuffer>> left = rows.getData().stream()
                .filter(row -> asked.pagingState == null || byBytes.compare(row.get(0), asked.pagingState) > 0)
                .sorted(Comparator.comparingLong(row -> row.get(0).getLong(0)))
                .toList();
        return asked.pageSize <= 0 || left.isEmpty()
                ? page(rows, left, null)
                : page(rows, left.subList(0, 1), left.get(0).get(0).duplicate());
    }

    private Rows omit(Rows rows) {
        TableName table = omitted;
        List<List<ByteBuffer>> kept = rows.getData().stream()
                .filter(row -> table == null || !row.containsAll(List.of(text(table.keyspace()), text(table.table()))))
                .toList();
        omissions.addAndGet(rows.getData().size() - kept.size());
        return page(rows, kept, rows.getMetadata().pagingState);
    }

    private static ByteBuffer text(String name) {
        return ByteBuffer.wrap(name.getBytes(UTF_8));
    }

    private static Rows page(Rows like, List<List<ByteBuffer>> rows, ByteBuffer next) {
        return new DefaultRows(
                new RowsMetadata(like.getMetadata().columnSpecs, next, null, null), new ArrayDeque<>(rows));
    }

    private static Query from(Query query, ByteBuffer state) {
        QueryOptions options = query.options;
        return new Query(
                query.query,
                new QueryOptions(
                        options.consistency,
                        options.positionalValues,
                        options.namedValues,
                        options.skipMetadata,
                        options.pageSize,
                        state == null || !state.hasRemaining() ? null : state,
                        options.serialConsistency,
                        options.defaultTimestamp,
                        options.keyspace,
                        options.nowInSeconds));
    }
}
