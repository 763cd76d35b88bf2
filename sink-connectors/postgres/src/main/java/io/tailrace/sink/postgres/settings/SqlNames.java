package io.tailrace.sink.postgres.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.sink.common.rows.Hashes;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Postgres names for CQL names, quoted for SQL. A name stays as it is unless Postgres would cut or refuse it. Then it
 * ends in a hash of the whole name, which keeps it distinct and the same in every task.
 */
public final class SqlNames {
    public static final String ROW_VERSION = "__row_version";

    public static final String SPELLING = "__key_spelling";
    public static final String OVERFLOW = "__overflow";

    private static final String OWN_RELATIONS = "__tailrace";
    private static final Set<String> TAKEN_COLUMNS =
            Set.of("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid", ROW_VERSION, SPELLING, OVERFLOW);
    private static final int MAX_BYTES = 63;
    private static final int HASH_DIGITS = 12;

    private SqlNames() {}

    static String schema(String name) {
        return name.startsWith("pg_") ? withHash("_" + name, name) : fit(name, false);
    }

    public static String table(String name) {
        return fit(name, name.startsWith(OWN_RELATIONS));
    }

    public static String column(String name) {
        return fit(
                name,
                TAKEN_COLUMNS.contains(name)
                        || Stream.of(EventColumn.values()).anyMatch(mark -> mark.column.equals(name)));
    }

    /** Indexes share a namespace with tables, so the usual {@code t_pkey} could take another table's name. */
    public static String keyConstraint(String table) {
        return withHash(OWN_RELATIONS + "_key_" + table, table);
    }

    /** Of the table behind a {@code WideView}. */
    public static String storage(String table) {
        return withHash(OWN_RELATIONS + "_wide_" + table, table);
    }

    /** Each role has its own, so that none needs a grant on another's. */
    public static String records(String role) {
        return withHash(OWN_RELATIONS + "_state_" + role, role);
    }

    /** It reads the same whatever {@code standard_conforming_strings} is. */
    public static String literal(String name) {
        return "E'" + name.replace("\\", "\\\\").replace("'", "''") + "'";
    }

    public static String quote(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    private static String fit(String name, boolean taken) {
        boolean fits = !name.isEmpty() && name.indexOf('\0') < 0 && name.getBytes(UTF_8).length <= MAX_BYTES;
        return fits && !taken ? name : withHash(name, name);
    }

    private static String withHash(String start, String whole) {
        return Hashes.cutToFit(start.replace('\0', '_'), "_" + Hashes.hex(whole, HASH_DIGITS), MAX_BYTES);
    }
}
