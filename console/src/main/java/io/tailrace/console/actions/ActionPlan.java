package io.tailrace.console.actions;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.function.Function;

/**
 * An action that has not begun.
 *
 * @param effects what it will do, in sentences
 * @param work returns a sentence on how it ended
 */
public record ActionPlan(
        String title,
        List<String> effects,
        @JsonProperty("read_only") boolean isReadOnly,
        @JsonIgnore Function<ActionRun, String> work) {}
