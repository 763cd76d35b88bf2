package io.tailrace.smt.where;

import static java.util.Objects.requireNonNull;

import io.tailrace.core.types.CqlType;
import io.tailrace.events.encoding.CqlParameters;
import java.time.DateTimeException;
import java.util.function.Function;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/** A column in a condition. */
public final class Operand {
    private final String label;
    private final CqlType type;
    private final @Nullable Domain domain;
    private final @Nullable Field field;

    /**
     * @param type the column's latest. Values that it had under another type count as null
     * @param field null if the rows lack it
     */
    public Operand(String label, CqlType type, @Nullable Field field) {
        this.label = label;
        this.type = type;
        this.domain = Domain.of(type.toCql());
        this.field = field == null || Domain.of(String.valueOf(Labels.of(field.schema(), CqlParameters.TYPE))) != domain
                ? null
                : field;
    }

    boolean isNullIn(Struct row) {
        return field == null || row.get(field) == null;
    }

    @Nullable
    Object valueIn(Struct row) {
        Object value = field == null ? null : row.get(field);
        return value == null ? null : requireNonNull(domain).ofValue(value);
    }

    Domain domain(boolean needsOrder) {
        if (domain == null) {
            throw problem("It can only be tested with IS NULL.");
        }
        if (needsOrder && !domain.isOrdered()) {
            throw problem("Test it with =, <> or IN.");
        }
        return domain;
    }

    Function<Struct, @Nullable Object> comparedWith(Operand other) {
        if (domain(false) != other.domain) {
            throw problem("It cannot be compared with " + other.label + ", which is " + other.type.toCql() + ".");
        }
        return this::valueIn;
    }

    Function<Struct, @Nullable Object> constant(Condition.Literal literal) {
        try {
            Object value = domain(false).ofLiteral(literal.value());
            return row -> value;
        } catch (IllegalArgumentException | DateTimeException | ArithmeticException e) {
            throw problem("Compare it with " + domain(false).example() + ".");
        }
    }

    private DataException problem(String remedy) {
        return new DataException("where does not fit " + label + ", which is " + type.toCql() + ". " + remedy);
    }
}
