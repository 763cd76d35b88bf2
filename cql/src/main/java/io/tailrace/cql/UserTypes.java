package io.tailrace.cql;

import io.tailrace.core.types.CqlType;
import io.tailrace.core.types.CqlTypeParser;
import io.tailrace.core.types.CqlTypeParser.Declaration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The user types of one keyspace. */
final class UserTypes {
    private static final Pattern SINGLE_CELL = Pattern.compile("(frozen|tuple|vector)<|'");

    private final Map<String, Declaration> declarations = new HashMap<>();
    private final Map<String, Long> writeTimes = new HashMap<>();

    void add(String name, List<String> fieldNames, List<String> fieldTypes, long writeTime) {
        declarations.put(name, new Declaration(fieldNames, fieldTypes));
        writeTimes.put(name, writeTime);
    }

    /**
     * A type that cannot be parsed becomes a custom one of the same layout. That upholds <b>Harmless</b>: its table is
     * stopped if it is captured, and can still be stepped over.
     */
    CqlType resolve(String cql) {
        try {
            return CqlTypeParser.parse(cql, declarations);
        } catch (IllegalArgumentException e) {
            CqlType opaque = new CqlType.Custom(cql);
            return SINGLE_CELL.matcher(cql).lookingAt() ? opaque : new CqlType.MapOf(opaque, opaque, false);
        }
    }

    /** The latest write time of the user types in a type. */
    long lastChange(CqlType type) {
        long last = type instanceof CqlType.UserType user
                ? writeTimes.getOrDefault(user.name(), Long.MIN_VALUE)
                : Long.MIN_VALUE;
        for (CqlType part : type.parts()) {
            last = Math.max(last, lastChange(part));
        }
        return last;
    }
}
