package io.tailrace.verifier.compare;

import io.tailrace.events.RowImage;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.spi.RowComparison;
import io.tailrace.support.clocks.Deadline;
import io.tailrace.verifier.result.Difference;
import io.tailrace.verifier.sinks.SinkEvents;
import io.tailrace.verifier.source.SourceRows;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Proves rows that keep changing. It reads the source and the sink in turn, until the sink is seen to hold a whole state
 * that the source had a moment before.
 */
record BusyRowCheck(SourceRows source, SinkEvents form) {
    private static final long ROOM_BYTES = 4 << 20;

    /** Of these keys, those whose rows the sink was not seen to hold in time. */
    Set<RowImage> unproved(SinkComparison check, List<RowImage> keys, Deadline deadline) {
        Map<RowImage, RecentStates> open = new LinkedHashMap<>();
        keys.forEach(key -> open.put(key, new RecentStates(ROOM_BYTES / keys.size())));
        while (!open.isEmpty() && check.isOpen() && !deadline.hasPassed()) {
            source.batches(List.copyOf(open.keySet())).forEach(batch -> look(check, batch, open));
        }
        return open.keySet();
    }

    private void look(SinkComparison check, List<RowImage> keys, Map<RowImage, RecentStates> open) {
        List<Optional<RowImage>> found = source.lookUp(keys);
        List<RowImage> owners = new ArrayList<>();
        List<SinkEvent> wanted = new ArrayList<>();
        for (int i = 0; i < keys.size(); i++) {
            RowImage key = keys.get(i);
            RecentStates states = Objects.requireNonNull(open.get(key));
            states.add(found.get(i).orElse(null));
            states.present().forEach(state -> wanted.add(form.present(state)));
            if (states.isAbsent()) {
                wanted.add(form.absent(key));
            }
            owners.addAll(Collections.nCopies(wanted.size() - owners.size(), key));
        }
        check.read(reader -> {
            List<RowComparison> held = reader.compare(wanted);
            for (int i = 0; i < held.size(); i++) {
                if (Difference.between(wanted.get(i), held.get(i)) == null) {
                    open.remove(owners.get(i));
                }
            }
        });
    }
}
