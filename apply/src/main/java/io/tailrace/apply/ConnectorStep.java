package io.tailrace.apply;

import io.tailrace.apply.connectors.WantedConnector;
import io.tailrace.pipeline.connect.ConnectorInfo;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is to happen to one connector.
 *
 * @param details the settings that change, each in a line without secrets
 */
public record ConnectorStep(Action action, String connector, List<String> details) {
    public enum Action {
        CREATE,
        CHANGE,
        /** Its settings are right, and it or a task has failed. */
        RESTART,
        KEEP,
        REMOVE
    }

    static ConnectorStep toward(WantedConnector wanted, @Nullable ConnectorInfo present) {
        if (present == null) {
            return new ConnectorStep(Action.CREATE, wanted.name(), List.of());
        }
        Set<String> names = new TreeSet<>(present.config().keySet());
        names.addAll(wanted.config().keySet());
        List<String> details = names.stream()
                .filter(name -> !Objects.equals(
                        present.config().get(name), wanted.config().get(name)))
                .map(name -> name + ": " + shown(name, present.config()) + " -> " + shown(name, wanted.config()))
                .toList();
        Action same = present.states().contains("FAILED") ? Action.RESTART : Action.KEEP;
        return new ConnectorStep(details.isEmpty() ? same : Action.CHANGE, wanted.name(), details);
    }

    /** A webhook's URL may have a token in its path. */
    private static String shown(String name, Map<String, String> config) {
        String value = config.get(name);
        if (value == null) {
            return "(none)";
        }
        return WantedConnector.isClearSecret(name, value) || value.startsWith("${directory:")
                ? "(a secret)"
                : value.replaceFirst("^(https?://[^/]+/).+", "$1…");
    }

    boolean writes() {
        return action == Action.CREATE || action == Action.CHANGE;
    }

    public List<String> lines() {
        return Stream.concat(
                        Stream.of(String.format("%-8s%s", action.name().toLowerCase(Locale.ROOT), connector)),
                        details.stream().map(line -> " ".repeat(10) + line))
                .toList();
    }
}
