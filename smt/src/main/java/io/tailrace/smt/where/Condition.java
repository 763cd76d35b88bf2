package io.tailrace.smt.where;

import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** A parsed condition. It has SQL's three values: a comparison with null is unknown, and only a true row is selected. */
public interface Condition {
    @FunctionalInterface
    interface Test {
        /** Null for unknown. */
        @Nullable
        Boolean of(Struct row);
    }

    /** One side of a comparison. */
    interface Term {}

    record Name(String text, boolean isQuoted) implements Term {
        /** CQL takes a name without quotes in lower case. Failing that, it is taken as it was typed. */
        public List<String> spellings() {
            return isQuoted ? List.of(text) : List.of(text.toLowerCase(Locale.ROOT), text);
        }
    }

    /** @param value a {@code String}, a {@code BigDecimal} or a {@code Boolean} */
    record Literal(Object value) implements Term {}

    /** @throws DataException if it does not fit the columns' types */
    Test bind(Function<Name, Operand> columns);

    /** @param decisive the value of one part that settles the whole: true for OR, and false for AND */
    record Junction(boolean decisive, List<Condition> parts) implements Condition {
        @Override
        public Test bind(Function<Name, Operand> columns) {
            List<Test> tests = parts.stream().map(part -> part.bind(columns)).toList();
            return row -> {
                boolean isUnknown = false;
                for (Test test : tests) {
                    Boolean value = test.of(row);
                    if (value != null && value == decisive) {
                        return decisive;
                    }
                    isUnknown |= value == null;
                }
                return isUnknown ? null : !decisive;
            };
        }
    }

    record Not(Condition inner) implements Condition {
        @Override
        public Test bind(Function<Name, Operand> columns) {
            Test test = inner.bind(columns);
            return row -> {
                Boolean value = test.of(row);
                return value == null ? null : !value;
            };
        }
    }

    record IsNull(Name name) implements Condition {
        @Override
        public Test bind(Function<Name, Operand> columns) {
            Operand column = columns.apply(name);
            return column::isNullIn;
        }
    }

    /** True if the left side is less, equal or greater, as the flags allow. */
    record Compare(Name left, Term right, boolean ifLess, boolean ifEqual, boolean ifGreater) implements Condition {
        @Override
        public Test bind(Function<Name, Operand> columns) {
            Operand column = columns.apply(left);
            Domain domain = column.domain(ifLess != ifGreater);
            Function<Struct, @Nullable Object> other = right instanceof Name name
                    ? columns.apply(name).comparedWith(column)
                    : column.constant((Literal) right);
            return row -> {
                Object one = column.valueIn(row);
                Object two = other.apply(row);
                if (one == null || two == null) {
                    return null;
                }
                int order = domain.compare(one, two);
                return order < 0 ? ifLess : order == 0 ? ifEqual : ifGreater;
            };
        }
    }
}
