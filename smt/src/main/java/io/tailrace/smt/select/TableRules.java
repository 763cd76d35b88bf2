package io.tailrace.smt.select;

import static java.util.stream.Collectors.toSet;

import io.tailrace.smt.select.ColumnNames.Found;
import io.tailrace.smt.where.Condition;
import io.tailrace.smt.where.Operand;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/** A selection's rules, checked against one table. */
final class TableRules {
    private final @Nullable Condition where;
    private final ColumnNames names;
    private final List<Found> excluded;
    private final List<Found> hashed;

    /** @throws DataException if they do not fit */
    TableRules(SelectionRules rules, ColumnNames names) {
        this.where = rules.where();
        this.names = names;
        this.excluded = find(SelectionRules.EXCLUDE, rules.exclude());
        this.hashed = find(SelectionRules.HASH, rules.hash());
        for (Found found : excluded) {
            if (found.keyIndex() >= 0) {
                throw new DataException(
                        "exclude names " + describe(found) + ", which is part of the primary key. Hash it instead.");
            }
        }
        for (String name : rules.hash()) {
            Found latest = latest(find(SelectionRules.HASH, List.of(name)));
            if (!Hasher.takes(latest.column().type())) {
                throw new DataException("hash names " + describe(latest) + ", whose type "
                        + latest.column().type().toCql() + " has no room for a hash. Exclude it instead. "
                        + Hasher.TYPES);
            }
        }
        var unused = condition(SchemaBuilder.struct().build());
    }

    private List<Found> find(String rule, List<String> typed) {
        return typed.stream()
                .map(name -> name.replaceAll("^\"(.+)\"$", "$1"))
                .flatMap(name -> names.find(rule, List.of(name, name.toLowerCase(Locale.ROOT))).stream())
                .toList();
    }

    private static Found latest(List<Found> found) {
        return found.get(found.size() - 1);
    }

    private String describe(Found found) {
        return found.column().name() + " of " + names.table();
    }

    /** @param row without fields, to check the types alone */
    Predicate<Struct> condition(Schema row) {
        if (where == null) {
            return any -> true;
        }
        Condition.Test test = where.bind(name -> {
            Found found = latest(names.find(SelectionRules.WHERE, name.spellings()));
            if (names.isConcealed(found)) {
                throw new DataException(
                        "where names " + describe(found) + ", which is masked or excluded at the source.");
            }
            return new Operand(
                    describe(found), found.column().type(), row.fields().isEmpty() ? null : found.in(row));
        });
        return values -> Boolean.TRUE.equals(test.of(values));
    }

    /** With those to hash that had another type in an old row, which cannot be hashed. */
    Set<Field> excludedIn(Schema row) {
        return fieldsIn(row, Stream.concat(excluded.stream(), hashed.stream()).toList()).stream()
                .filter(field -> fieldsIn(row, excluded).contains(field) || !Hasher.takes(field.schema()))
                .collect(toSet());
    }

    Set<Field> hashedIn(Schema row) {
        return fieldsIn(row, hashed);
    }

    Set<String> excludedNames() {
        return excluded.stream().map(found -> found.column().name()).collect(toSet());
    }

    private static Set<Field> fieldsIn(Schema row, List<Found> columns) {
        Set<Field> fields = new HashSet<>();
        columns.forEach(found -> Optional.ofNullable(found.in(row)).ifPresent(fields::add));
        return fields;
    }
}
