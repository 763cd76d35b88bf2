package io.tailrace.apply.file;

import static java.util.stream.Collectors.joining;

import io.tailrace.smt.select.SelectionRules;
import io.tailrace.smt.where.WhereParser;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/**
 * One of a sink's tables, or a pattern of them.
 *
 * @param name {@code keyspace.table}, with * for any text
 * @param rules under the names of the selection's settings
 */
public record TableEntry(
        String name,
        Place place,
        Map<String, Typed> rules,
        @Nullable Typed target) {
    static final List<String> KEYS = List.of("name", "where", "exclude", "hash", "target");

    /** Of a list of names and entries, or of a mapping from names to the rest of their entries. */
    static List<TableEntry> allOf(YamlValue tables) {
        List<TableEntry> all = new ArrayList<>();
        for (YamlValue item : tables.isAbsent() ? List.<YamlValue>of() : tables.items()) {
            if (!item.isMapping()) {
                item.words().forEach(name -> all.add(of(name, Map.of())));
            } else if (item.entries().keySet().stream().allMatch(key -> key.contains("."))) {
                item.entries()
                        .forEach((name, rest) ->
                                all.add(of(new Typed(name, rest.place()), rest.isAbsent() ? Map.of() : fields(rest))));
            } else {
                Map<String, YamlValue> fields = fields(item);
                YamlValue name = Optional.ofNullable(fields.get("name"))
                        .orElseThrow(
                                () -> item.place()
                                        .problem(
                                                "this entry of tables has no name. Only its first line, with name:, starts with a dash."));
                all.add(of(name.text(), fields));
            }
        }
        if (all.isEmpty()) {
            throw tables.problem("is empty. Name tables, or remove it to have every captured table.");
        }
        return all;
    }

    private static Map<String, YamlValue> fields(YamlValue entry) {
        return entry.fields(
                KEYS,
                key -> key.equals("table")
                        ? Optional.of("Did you mean name?")
                        : SinkEntry.KEYS.contains(key)
                                ? Optional.of("It belongs to the sink: indent it like tables:.")
                                : Optional.empty());
    }

    private static TableEntry of(Typed typed, Map<String, YamlValue> fields) {
        String name = typed.text().replace("\"", "").replaceAll("\\*+", "*").replaceFirst("^\\*$", "*.*");
        if (!name.matches("[\\w*]{1,255}\\.[\\w*]{1,255}")
                || name.chars().filter(character -> character == '*').count() > 4) {
            throw typed.place()
                    .problem(
                            "write each table as keyspace.table, or as keyspace.* for all of a keyspace. A name has up to four *, and no other pattern.");
        }
        Map<String, Typed> rules = new LinkedHashMap<>();
        YamlValue where = fields.get(SelectionRules.WHERE);
        if (where != null) {
            try {
                var unused = WhereParser.parse(where.text().text());
            } catch (ConfigException e) {
                throw where.place().problem(String.valueOf(e.getMessage()));
            }
            rules.put(SelectionRules.WHERE, where.text());
        }
        for (String rule : List.of(SelectionRules.EXCLUDE, SelectionRules.HASH)) {
            YamlValue columns = fields.get(rule);
            if (columns != null && !columns.words().isEmpty()) {
                rules.put(
                        rule,
                        new Typed(columns.words().stream().map(Typed::text).collect(joining(",")), columns.place()));
            }
        }
        YamlValue target = fields.get("target");
        if (target != null && name.contains("*")) {
            throw target.problem("is for one table. Name that table without *.");
        }
        return new TableEntry(name, typed.place(), rules, target == null ? null : target.text());
    }

    public boolean isPattern() {
        return name.contains("*");
    }

    /** For {@code keyspace.table}. */
    public String regex() {
        return name.replace(".", "\\.").replace("*", "[^.]*");
    }

    public boolean matches(String table) {
        return table.matches(regex());
    }

    /** True of two patterns unless their ends show that no keyspace, or no table, fits both. */
    boolean mayOverlap(TableEntry other) {
        if (!isPattern() || !other.isPattern()) {
            return matches(other.name) || other.matches(name);
        }
        return IntStream.range(0, 2).allMatch(part -> {
            String own = name.split("\\.", -1)[part];
            String theirs = other.name.split("\\.", -1)[part];
            String start = own.replaceFirst("\\*.*", "");
            String otherStart = theirs.replaceFirst("\\*.*", "");
            String end = own.replaceFirst(".*\\*", "");
            String otherEnd = theirs.replaceFirst(".*\\*", "");
            return (start.startsWith(otherStart) || otherStart.startsWith(start))
                    && (end.endsWith(otherEnd) || otherEnd.endsWith(end));
        });
    }
}
