package io.tailrace.core.types;

import java.util.Locale;

/** CQL's built-in scalar types. Cassandra stores tinyint, smallint, date and time with a length, fixed as they are. */
public enum NativeType implements CqlType {
    ASCII(VARIABLE_LENGTH),
    BIGINT(8),
    BLOB(VARIABLE_LENGTH),
    BOOLEAN(1),
    COUNTER(VARIABLE_LENGTH),
    DATE(VARIABLE_LENGTH),
    DECIMAL(VARIABLE_LENGTH),
    DOUBLE(8),
    DURATION(VARIABLE_LENGTH),
    /** Only in system tables and tables from before CQL. */
    EMPTY(0),
    FLOAT(4),
    INET(VARIABLE_LENGTH),
    INT(4),
    SMALLINT(VARIABLE_LENGTH),
    TEXT(VARIABLE_LENGTH),
    TIME(VARIABLE_LENGTH),
    TIMESTAMP(8),
    TIMEUUID(16),
    TINYINT(VARIABLE_LENGTH),
    UUID(16),
    VARINT(VARIABLE_LENGTH);

    private final int fixedLength;

    NativeType(int fixedLength) {
        this.fixedLength = fixedLength;
    }

    @Override
    public int fixedLength() {
        return fixedLength;
    }

    @Override
    public String toCql() {
        return name().toLowerCase(Locale.ROOT);
    }
}
