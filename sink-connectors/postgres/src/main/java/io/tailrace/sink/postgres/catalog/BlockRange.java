package io.tailrace.sink.postgres.catalog;

import io.tailrace.sink.postgres.jdbc.SqlSession;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

/** A stretch of a table by where rows lie, which needs neither an order of keys nor a long transaction. */
public record BlockRange(long from, long until) {
    /** One megabyte, as Postgres is shipped. */
    private static final long AT_A_TIME = 128;

    /** They cover the table, or the largest of its partitions. */
    public static List<BlockRange> of(SqlSession session, Relation relation) throws SQLException {
        long count = Long.parseLong(session.column(
                        "SELECT greatest(pg_relation_size(?::oid), (SELECT max(pg_relation_size(relid))"
                                + " FROM pg_partition_tree(?::oid)), 0) / current_setting('block_size')::bigint",
                        relation.oid(),
                        relation.oid())
                .get(0));
        return Stream.iterate(0L, from -> from < count, from -> from + AT_A_TIME)
                .map(from -> new BlockRange(from, from + AT_A_TIME))
                .toList();
    }

    /** Of the table {@code t}. */
    public String condition() {
        return "t.ctid >= '(" + from + ",0)'::tid AND t.ctid < '(" + until + ",0)'::tid";
    }
}
