package io.tailrace.sink.common.assignment;

import io.tailrace.sink.common.rows.Hashes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows of one partition whose newest event is not in the target. The events stay in Kafka, and are known by offset. */
public final class SetAsideRows {
    /** More are only counted, and found again by reading on from the first of them. */
    public static final int LISTED = 10_000;

    private static final long FIRST_RETRY_MILLIS = 10_000;
    private static final long LONGEST_RETRY_MILLIS = 900_000;
    private static final int REASONS = 100;
    private static final int REASON_CHARACTERS = 600;

    /**
     * The form in the target.
     *
     * @param rows each as its key's hash, its event's offset and its reason's index
     */
    public record Stored(
            String replay, List<String> reasons, List<List<Long>> rows, long unlisted, long unlistedFrom) {}

    private record Entry(long row, String reason) {}

    private final NavigableMap<Long, Entry> byOffset = new TreeMap<>();
    private final Map<Long, Long> offsets = new HashMap<>();
    private long unlisted;
    private long unlistedFrom;
    private boolean isChanged;
    private long retryPause;
    private long retryAt;

    /** Returns whether this is news, and not the same event once more. */
    public boolean add(String identity, long offset, String reason) {
        return add(Hashes.number(identity), offset, reason.substring(0, Math.min(reason.length(), REASON_CHARACTERS)));
    }

    private boolean add(long row, long offset, String reason) {
        Long earlier = offsets.get(row);
        if (earlier != null && earlier > offset) {
            return false;
        }
        isChanged = true;
        if (earlier == null && offsets.size() >= LISTED) {
            unlistedFrom = unlisted++ == 0 ? offset : Math.min(unlistedFrom, offset);
            return false;
        }
        Stream.of(earlier, offset).filter(held -> held != null && has(held)).forEach(this::remove);
        offsets.put(row, offset);
        byOffset.put(offset, new Entry(row, reason));
        return earlier == null || earlier != offset;
    }

    /** An event of the row has landed. */
    public void clear(String identity, long offset) {
        Long held = offsets.isEmpty() ? null : offsets.get(Hashes.number(identity));
        if (held != null && held <= offset) {
            remove(held);
        }
        // A record that could not be read is not listed under its row.
        if (has(offset)) {
            remove(offset);
        }
    }

    /** Forgets those between the offsets that Kafka no longer has. A later event of the row has taken their place. */
    void retain(long from, long to, Set<Long> found) {
        List.copyOf(byOffset.subMap(from, Math.max(from, to)).keySet()).stream()
                .filter(offset -> !found.contains(offset))
                .forEach(this::remove);
    }

    private void remove(long offset) {
        offsets.remove(Objects.requireNonNull(byOffset.remove(offset)).row());
        isChanged = true;
    }

    /**
     * Whether to try them again now. That happens less and less often, since the cause may lie in the target: a constraint
     * that has been dropped, or a row that is no longer in the way.
     */
    boolean takeTurn(long now) {
        boolean isDue = size() > 0 && retryPause > 0 && now >= retryAt;
        if (isDue || retryPause == 0 || size() == 0) {
            retryPause = size() == 0 ? 0 : Math.max(FIRST_RETRY_MILLIS, Math.min(2 * retryPause, LONGEST_RETRY_MILLIS));
            retryAt = now + retryPause;
        }
        return isDue;
    }

    /** The offset of the first listed event at or after this one. */
    @Nullable
    Long next(long offset) {
        return byOffset.ceilingKey(offset);
    }

    public boolean has(long offset) {
        return byOffset.containsKey(offset);
    }

    /** Where to read on from, to meet the unlisted ones again. They are counted anew. */
    OptionalLong recount() {
        OptionalLong from = unlisted == 0 ? OptionalLong.empty() : OptionalLong.of(unlistedFrom);
        isChanged |= unlisted > 0;
        unlisted = 0;
        return from;
    }

    public long size() {
        return offsets.size() + unlisted;
    }

    String reason() {
        Map.Entry<Long, Entry> first = byOffset.firstEntry();
        return first == null
                ? ""
                : "At offset " + first.getKey() + ": " + first.getValue().reason();
    }

    public boolean isChanged() {
        return isChanged;
    }

    /** Null if there is nothing to store. */
    public @Nullable Stored save(String replay) {
        Map<String, Long> reasons = new LinkedHashMap<>();
        List<List<Long>> rows = new ArrayList<>();
        byOffset.forEach((offset, entry) -> {
            String reason =
                    reasons.size() < REASONS || reasons.containsKey(entry.reason()) ? entry.reason() : "see the log.";
            rows.add(List.of(entry.row(), offset, reasons.computeIfAbsent(reason, unused -> (long) reasons.size())));
        });
        isChanged = false;
        return size() == 0 ? null : new Stored(replay, List.copyOf(reasons.keySet()), rows, unlisted, unlistedFrom);
    }

    /** The first rows, all with the reason of the first, and the others as unlisted. */
    public Stored abridge(int most) {
        List<List<Long>> rows = byOffset.entrySet().stream()
                .limit(most)
                .map(each -> List.of(each.getValue().row(), each.getKey(), 0L))
                .toList();
        long from = byOffset.keySet().stream().skip(most).findFirst().orElse(Long.MAX_VALUE);
        List<String> reason =
                byOffset.values().stream().limit(1).map(Entry::reason).toList();
        return new Stored("", reason, rows, size() - rows.size(), unlisted == 0 ? from : Math.min(from, unlistedFrom));
    }

    public void load(@Nullable Stored stored) {
        byOffset.clear();
        offsets.clear();
        unlisted = 0;
        if (stored != null) {
            stored.rows()
                    .forEach(row -> add(
                            row.get(0),
                            row.get(1),
                            stored.reasons().get(row.get(2).intValue())));
            unlisted = stored.unlisted();
            unlistedFrom = stored.unlistedFrom();
        }
        isChanged = false;
    }
}
