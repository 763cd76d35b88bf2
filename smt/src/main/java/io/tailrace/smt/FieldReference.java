package io.tailrace.smt;

import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** One entry of {@code add.fields} or {@code add.headers}: where it is in the envelope, and what to call it. */
record FieldReference(List<String> parents, String field, String name) {
    private static final Pattern ENTRY = Pattern.compile("(?:([^.:\\s]+)\\.)?([^.:\\s]+)(?::([^:]+))?");
    private static final Set<String> OF_THE_ENVELOPE = Set.of("op", "ts_ms", "ts_us", "ts_ns");

    static FieldReference parse(String setting, String entry, String prefix) {
        Matcher parts = ENTRY.matcher(entry);
        if (!parts.matches()) {
            throw new ConfigException(
                    setting, entry, "Write each entry as field or struct.field, with :name after it to rename it.");
        }
        String parent = parts.group(1);
        String field = parts.group(2);
        String name = parts.group(3) != null ? parts.group(3) : parent == null ? field : parent + "_" + field;
        List<String> parents = parent != null
                ? List.of(parent)
                : OF_THE_ENVELOPE.contains(field) ? List.of() : List.of("source", "transaction");
        return new FieldReference(parents, field, prefix + name);
    }

    /** Null if the envelope has no such field. */
    @Nullable
    ConnectData in(ConnectData envelope) {
        for (String name : parents) {
            ConnectData parent = envelope.get(name);
            if (parent.has(field)) {
                return parent.get(field).asMetadata();
            }
            // Without a schema, the fields of a null image cannot be seen.
            if (parents.size() == 1 && parent.equals(ConnectData.NULL) && envelope.has(name)) {
                return ConnectData.NULL;
            }
        }
        return envelope.has(field) ? envelope.get(field).asMetadata() : null;
    }
}
