package io.tailrace.sink.common.settings;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Which of a connector's tasks one is, which Connect does not tell it. */
public record TaskNumber(int task, int tasks) {
    private static final String SETTING = "tailrace.task";

    public Map<String, String> addedTo(Map<String, String> settings) {
        Map<String, String> all = new HashMap<>(settings);
        all.put(SETTING, task + "/" + tasks);
        return all;
    }

    /** Empty for a task that Connect has started with its last settings, before the connector of this release gave it new ones. */
    public static Optional<TaskNumber> in(Map<String, String> settings) {
        return Optional.ofNullable(settings.get(SETTING))
                .map(text -> text.split("/", -1))
                .map(parts -> new TaskNumber(Integer.parseInt(parts[0]), Integer.parseInt(parts[1])));
    }
}
