package io.tailrace.apply;

import static java.util.Objects.requireNonNull;

import io.tailrace.apply.file.SinkEntry;
import io.tailrace.apply.file.TableEntry;
import io.tailrace.apply.file.Typed;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.smt.select.SelectionRules;
import io.tailrace.support.settings.NameSuggestions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.kafka.connect.errors.DataException;

/**
 * Checks the tables and columns that a file names against those that are captured.
 *
 * @param coming the tables that the file's own source captures, whose names its validation checks
 */
record TableChecks(
        Map<String, TableDefinition> captured, List<String> coming, List<String> problems, Consumer<String> notes) {
    private static final int TYPO_EDITS = 2;

    /** None before the pipeline's first start. */
    static Map<String, TableDefinition> captured(PipelineSettings settings) {
        Map<String, TableDefinition> tables = new TreeMap<>();
        if (Topics.exist(settings)) {
            try (ControlLog control = ControlLog.read(settings)) {
                control.captured()
                        .forEach(status -> tables.put(status.table().name().toString(), status.table()));
            }
        }
        return tables;
    }

    void check(SinkEntry sink) {
        for (TableEntry entry : sink.tables()) {
            List<String> tables =
                    captured.keySet().stream().filter(entry::matches).toList();
            if (tables.isEmpty() && coming.stream().noneMatch(entry::matches)) {
                checkUnknown(sink, entry);
            }
            tables.forEach(table -> entry.rules()
                    .forEach((rule, typed) -> checkRule(rule, typed, requireNonNull(captured.get(table)))));
        }
    }

    private void checkRule(String rule, Typed typed, TableDefinition table) {
        try {
            // Any key will do for checking names and types.
            SelectionRules.of(Map.of(
                            rule, typed.text(), SelectionRules.HASH_KEY, "-".repeat(SelectionRules.LEAST_KEY_LENGTH)))
                    .check(table);
        } catch (DataException e) {
            problems.add(typed.place() + ": " + e.getMessage());
        }
    }

    /** A table may be captured later. But rules under a misspelt name would let the real table through a pattern as it is. */
    private void checkUnknown(SinkEntry sink, TableEntry entry) {
        String start = entry.place() + ": no captured table is called " + entry.name() + ".";
        String guess = NameSuggestions.nearest(entry.name(), candidates(sink, entry), TYPO_EDITS)
                .map(near -> " Did you mean " + near + "?")
                .orElse("");
        Optional<TableEntry> pattern = sink.tables().stream()
                .filter(other -> other.isPattern() && !other.equals(entry))
                .findFirst();
        if (pattern.isPresent() && !entry.rules().isEmpty()) {
            problems.add(start + guess + " Under a wrong name its rules would not apply, and "
                    + pattern.get().name()
                    + " would let the table through. Capture it first, or list the tables without *.");
        } else {
            notes.accept(start + guess + " The sink gets it once it is captured.");
        }
    }

    private List<String> candidates(SinkEntry sink, TableEntry entry) {
        return captured.keySet().stream()
                .map(table -> entry.name().endsWith(".*") ? table.replaceFirst("\\..*", ".*") : table)
                .filter(table ->
                        sink.tables().stream().noneMatch(other -> other.name().equals(table)))
                .toList();
    }
}
