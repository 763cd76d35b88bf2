package io.tailrace.console.actions;

import io.tailrace.support.errors.SetupException;
import java.util.List;

/**
 * What a user asks for.
 *
 * @param table empty for all
 * @param sink empty for all
 * @param key of one row, or none
 */
public record ActionRequest(String action, String table, String sink, List<String> key) {
    List<String> tables() {
        return table.isEmpty() ? List.of() : List.of(table);
    }

    List<String> sinks() {
        return sink.isEmpty() ? List.of() : List.of(sink);
    }

    boolean controlsSink() {
        return List.of("replay", "pause", "resume").contains(action);
    }

    String tablesInWords() {
        return table.isEmpty() ? "every table" : table;
    }

    String require(String parameter, String value) {
        if (value.isEmpty()) {
            throw new SetupException("The action " + action + " needs the parameter " + parameter + ".");
        }
        return value;
    }
}
