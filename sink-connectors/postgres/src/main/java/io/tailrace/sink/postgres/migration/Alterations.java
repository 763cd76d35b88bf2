package io.tailrace.sink.postgres.migration;

import static java.util.stream.Collectors.joining;

import io.tailrace.sink.postgres.catalog.Overflow;
import io.tailrace.sink.postgres.catalog.Relation;
import io.tailrace.sink.postgres.catalog.TargetLayout;
import io.tailrace.sink.postgres.catalog.TargetLayout.Column;
import io.tailrace.sink.postgres.settings.PostgresSettings;
import io.tailrace.sink.postgres.settings.SqlNames;
import io.tailrace.sink.postgres.settings.TargetTable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Collects the statements that change one table, and knows which columns it will have after them. */
public final class Alterations {
    private final TargetTable target;
    private final Set<String> inPlace = new HashSet<>();
    private final Set<String> overflowing = new HashSet<>();
    private final Set<String> givenUp = new HashSet<>();
    private final List<String> statements = new ArrayList<>();
    private final List<String> additions = new ArrayList<>();

    private String name;
    private boolean isWide;
    boolean admitsNulls;
    private boolean disturbsViews;

    public Alterations(TargetTable target, @Nullable Relation relation, TargetLayout layout) {
        this.target = target;
        this.name = relation == null ? target.quoted() : relation.name();
        if (relation != null) {
            String ourKey = SqlNames.keyConstraint(target.table());
            isWide = relation.isWide();
            admitsNulls = relation.keys().stream().anyMatch(key -> key.name().equals(ourKey) && key.nullsAreEqual());
            inPlace.addAll(relation.columns().keySet());
            layout.valuesAndRetired().stream()
                    .filter(column -> Overflow.holds(relation, layout, column))
                    .forEach(column -> overflowing.add(column.target()));
        }
    }

    List<String> statements() {
        return List.copyOf(statements);
    }

    String name() {
        return name;
    }

    String constraint() {
        return SqlNames.quote(SqlNames.keyConstraint(target.table()));
    }

    boolean has(String column) {
        return inPlace.contains(column) || overflowing.contains(column);
    }

    boolean isInPlace(String column) {
        return inPlace.contains(column);
    }

    /** Whether the statements take a column of this name away. */
    boolean hasGivenUp(String column) {
        return givenUp.contains(column);
    }

    boolean disturbsViews() {
        return disturbsViews || !givenUp.isEmpty();
    }

    boolean changesColumns() {
        return !additions.isEmpty();
    }

    String remedy() {
        return "Set " + PostgresSettings.ADD_COLUMNS + " to true, or run: " + String.join("; ", additions) + ".";
    }

    void create(List<Column> key) {
        run(key.stream()
                .map(column -> column.quoted() + " " + column.type() + ", ")
                .collect(joining("", "CREATE TABLE " + name + " (", SqlNames.ROW_VERSION + " bigint NOT NULL)")));
        key.forEach(column -> inPlace.add(column.target()));
        inPlace.add(SqlNames.ROW_VERSION);
    }

    void addIfMissing(String column, String definition) {
        if (inPlace.add(column)) {
            alter("ADD " + SqlNames.quote(column) + " " + definition);
            additions.add(statements.get(statements.size() - 1));
        }
    }

    void addValueIfMissing(Column column) {
        if (!isWide) {
            addIfMissing(column.target(), column.type());
        } else if (!has(column.target())) {
            overflowing.add(column.target());
        }
    }

    void dropIfPresent(String column) {
        if (inPlace.remove(column)) {
            givenUp.add(column);
            alter("DROP " + SqlNames.quote(column));
        } else if (overflowing.remove(column)) {
            givenUp.add(column);
            run(Overflow.remove(name, column));
        }
    }

    void renameIfPresent(String column, String next) {
        if (inPlace.remove(column)) {
            givenUp.add(column);
            inPlace.add(next);
            alter("RENAME " + SqlNames.quote(column) + " TO " + SqlNames.quote(next));
        } else if (overflowing.remove(column)) {
            givenUp.add(column);
            overflowing.add(next);
            run(Overflow.rename(name, column, next));
        }
    }

    void rewrite(String column, String type) {
        disturbsViews = true;
        alter("ALTER " + SqlNames.quote(column) + " TYPE " + type);
    }

    void overflow(List<String> columns) {
        if (!isWide && !columns.isEmpty()) {
            statements.addAll(Overflow.start(target, columns));
            name = target.storage();
            isWide = true;
            columns.forEach(inPlace::remove);
            overflowing.addAll(columns);
        }
    }

    void alter(String action) {
        run("ALTER TABLE " + name + " " + action);
    }

    void run(String statement) {
        statements.add(statement);
    }
}
