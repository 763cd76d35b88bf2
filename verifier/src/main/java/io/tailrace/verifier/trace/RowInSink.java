package io.tailrace.verifier.trace;

import static java.util.Objects.requireNonNull;

import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.SourceColumn;
import io.tailrace.sink.common.spi.TargetReader;
import io.tailrace.verifier.result.Difference;
import io.tailrace.verifier.sinks.VerifiedSink;
import io.tailrace.verifier.trace.RowTrace.Copy;
import io.tailrace.verifier.trace.RowTrace.State;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads one row back from a sink, and judges it as {@code verify} does. */
public final class RowInSink {
    private RowInSink() {}

    /**
     * @param wanted the row as this sink should have got it
     * @param isUnselected whether the row exists, and the sink's filter leaves it out
     */
    public static Copy read(VerifiedSink sink, SinkEvent wanted, boolean isUnselected) {
        TargetReader reader = requireNonNull(sink.reader());
        Difference difference =
                Difference.between(wanted, reader.compare(List.of(wanted)).get(0));
        Map<String, String> values = RowValues.of(wanted);
        String filter = isUnselected ? "Its filter leaves this row out." : "";
        if (difference == null && values == null) {
            return new Copy(sink.name(), State.EQUAL, null, List.of(), filter);
        }
        if (difference != null && difference.kind() == Difference.Kind.MISSING) {
            return new Copy(sink.name(), State.MISSING, null, List.of(), difference.note());
        }
        // A target may still hold columns that have since been excluded or masked.
        Map<String, String> held = new LinkedHashMap<>(reader.values(wanted));
        held.keySet()
                .retainAll(wanted.shape().columns().stream()
                        .map(SourceColumn::name)
                        .toList());
        if (values == null) {
            return sink.keepsRows()
                    ? new Copy(sink.name(), State.SKIPPED, held, List.of(), "It keeps rows after a TRUNCATE.")
                    : new Copy(sink.name(), State.EXTRA, held, List.of(), filter);
        }
        List<String> differing = difference == null ? List.of() : difference.columns();
        // A target of the user's own may have fewer columns. A document has no field for a null.
        values.entrySet()
                .removeIf(column -> !held.isEmpty()
                        && !held.containsKey(column.getKey())
                        && !column.getValue().equals("null")
                        && !differing.contains(column.getKey()));
        // An equal value keeps the source's spelling, so that only real differences catch the eye.
        for (String column : differing) {
            values.computeIfPresent(column, (name, right) -> held.isEmpty() ? null : held.getOrDefault(name, "null"));
        }
        return new Copy(sink.name(), difference == null ? State.EQUAL : State.DIFFERENT, values, differing, "");
    }
}
