package io.tailrace.core.types;

import java.util.List;
import java.util.stream.Collectors;

/** The type of a column, or of a part of a value. */
public sealed interface CqlType
        permits NativeType,
                CqlType.ListOf,
                CqlType.SetOf,
                CqlType.MapOf,
                CqlType.Tuple,
                CqlType.UserType,
                CqlType.VectorOf,
                CqlType.Custom {
    int VARIABLE_LENGTH = -1;

    String toCql();

    /** The width of a value that Cassandra stores without a length, or {@link #VARIABLE_LENGTH}. */
    default int fixedLength() {
        return VARIABLE_LENGTH;
    }

    /** Whether a column of this type keeps one cell for each element: it is a collection or user type, not frozen. */
    default boolean isMultiCell() {
        return !frozen();
    }

    /** Only a collection or a user type can be otherwise. */
    default boolean frozen() {
        return true;
    }

    /** The types directly inside this one. */
    default List<CqlType> parts() {
        return List.of();
    }

    /** The type of the paths that tell a multi-cell column's elements apart. */
    default CqlType pathType() {
        throw new IllegalStateException(toCql() + " has no elements");
    }

    private static String freeze(String cql, boolean frozen) {
        return frozen ? "frozen<" + cql + ">" : cql;
    }

    record ListOf(CqlType element, boolean frozen) implements CqlType {
        @Override
        public String toCql() {
            return freeze("list<" + element.toCql() + ">", frozen);
        }

        @Override
        public List<CqlType> parts() {
            return List.of(element);
        }

        @Override
        public CqlType pathType() {
            return NativeType.TIMEUUID;
        }
    }

    record SetOf(CqlType element, boolean frozen) implements CqlType {
        @Override
        public String toCql() {
            return freeze("set<" + element.toCql() + ">", frozen);
        }

        @Override
        public List<CqlType> parts() {
            return List.of(element);
        }

        @Override
        public CqlType pathType() {
            return element;
        }
    }

    record MapOf(CqlType key, CqlType value, boolean frozen) implements CqlType {
        @Override
        public String toCql() {
            return freeze("map<" + key.toCql() + ", " + value.toCql() + ">", frozen);
        }

        @Override
        public List<CqlType> parts() {
            return List.of(key, value);
        }

        @Override
        public CqlType pathType() {
            return key;
        }
    }

    record Tuple(List<CqlType> parts) implements CqlType {
        @Override
        public String toCql() {
            return parts.stream().map(CqlType::toCql).collect(Collectors.joining(", ", "tuple<", ">"));
        }
    }

    record UserType(String name, List<String> fieldNames, List<CqlType> parts, boolean frozen) implements CqlType {
        @Override
        public String toCql() {
            return freeze('"' + name.replace("\"", "\"\"") + '"', frozen);
        }

        /** A field's path is its index. */
        @Override
        public CqlType pathType() {
            return NativeType.SMALLINT;
        }
    }

    record VectorOf(CqlType element, int dimension) implements CqlType {
        @Override
        public String toCql() {
            return "vector<" + element.toCql() + ", " + dimension + ">";
        }

        @Override
        public int fixedLength() {
            int width = element.fixedLength();
            return width == VARIABLE_LENGTH ? VARIABLE_LENGTH : Math.multiplyExact(width, dimension);
        }

        @Override
        public List<CqlType> parts() {
            return List.of(element);
        }
    }

    /** A Java class on the server, whose order and meaning we cannot know. */
    record Custom(String className) implements CqlType {
        @Override
        public String toCql() {
            return "'" + className.replace("'", "''") + "'";
        }

        @Override
        public int fixedLength() {
            if (className.endsWith(".marshal.DateType")) {
                return Long.BYTES;
            }
            return className.endsWith(".marshal.LexicalUUIDType") ? 2 * Long.BYTES : VARIABLE_LENGTH;
        }
    }
}
