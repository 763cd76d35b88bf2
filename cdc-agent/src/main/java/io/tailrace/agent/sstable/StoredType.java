package io.tailrace.agent.sstable;

import io.tailrace.core.types.CqlType;

/**
 * A column's type as a file names it, of which only the outermost class matters: it decides how cells are laid out.
 *
 * @param className without its package, if it is one of Cassandra's
 */
record StoredType(String className, boolean reversed) {
    private static final String PACKAGE = "org.apache.cassandra.db.marshal.";
    private static final String REVERSED = "ReversedType(";

    static StoredType parse(String text) {
        String plain = text.replace(PACKAGE, "");
        boolean reversed = plain.startsWith(REVERSED);
        return new StoredType(plain.substring(reversed ? REVERSED.length() : 0).split("[()]", 2)[0], reversed);
    }

    /** Frozen ones are wrapped in another class. */
    boolean isMultiCell() {
        return switch (className) {
            case "ListType", "SetType", "MapType", "UserType" -> true;
            default -> false;
        };
    }

    /** @param declared the width in the table's definition, which serves for vectors */
    int widthOr(int declared) {
        return switch (className) {
            case "EmptyType" -> 0;
            case "BooleanType" -> 1;
            case "Int32Type", "FloatType" -> 4;
            case "LongType", "DoubleType", "TimestampType", "DateType" -> 8;
            case "UUIDType", "TimeUUIDType", "LexicalUUIDType" -> 16;
            case "VectorType" -> declared;
            default -> CqlType.VARIABLE_LENGTH;
        };
    }
}
