package io.tailrace.reconciler.state;

import static java.util.Objects.requireNonNull;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.bytes.VarInts;
import io.tailrace.core.tables.TableName;
import io.tailrace.reconciler.store.Store;
import io.tailrace.reconciler.store.StoreKeys;
import io.tailrace.support.clocks.Interval;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;

/**
 * Tables whose changes cannot be read, since the registry withholds their schema from this login. Waiting would hold up every
 * table. So those changes are skipped, the table's time stands still, and a resync follows once the schema is available.
 */
public final class SchemaDenials {

    /** @param isLatest whether no change has been readable since, as after a record that someone else wrote */
    private record Denial(int schemaId, boolean isLatest) {}

    private final Store store;
    private final TaskClock clock;
    private final Map<TableName, Denial> denials = new HashMap<>();
    private final Interval retries = new Interval(Duration.ofSeconds(5));

    public SchemaDenials(Store store, TaskClock clock) {
        this.store = store;
        this.clock = clock;
        for (ByteString key : store.keys(StoreKeys.DENIALS, StoreKeys.endOf(StoreKeys.DENIALS), Integer.MAX_VALUE)) {
            ByteBuffer in = requireNonNull(store.get(key));
            denials.put(new TableName(text(in), text(in)), new Denial(in.getInt(), in.get() != 0));
        }
    }

    private static String text(ByteBuffer in) {
        return new String(VarInts.readBytes(in).array(), StandardCharsets.UTF_8);
    }

    public boolean isEmpty() {
        return denials.isEmpty();
    }

    /** Spares the registry a question for each change. */
    public boolean isKnown(TableName table, int schemaId) {
        return new Denial(schemaId, true).equals(denials.get(table));
    }

    /** Whether a change has been skipped, and its resync has not been asked for yet. */
    public boolean hasSkipped(TableName table) {
        return denials.containsKey(table);
    }

    public boolean holdsBack(TableName table) {
        Denial denial = denials.get(table);
        return denial != null && denial.isLatest();
    }

    public void denied(TableName table, int schemaId) {
        save(table, new Denial(schemaId, true));
    }

    public void read(TableName table) {
        Denial denial = denials.get(table);
        if (denial != null && denial.isLatest()) {
            save(table, new Denial(denial.schemaId(), false));
        }
    }

    /** The tables whose schemas are available again. The caller must ask for their resyncs in the same transaction. */
    public List<TableName> takeLifted(IntPredicate isAvailable) {
        if (denials.isEmpty() || !retries.tick(clock.millis())) {
            return List.of();
        }

        List<TableName> lifted = denials.entrySet().stream()
                .filter(denial -> isAvailable.test(denial.getValue().schemaId()))
                .map(Map.Entry::getKey)
                .toList();
        lifted.forEach(this::forget);
        return lifted;
    }

    public void forget(TableName table) {
        denials.remove(table);
        store.delete(StoreKeys.about(StoreKeys.DENIALS, table));
    }

    private void save(TableName table, Denial denial) {
        denials.put(table, denial);
        ByteSink out = new ByteSink();
        VarInts.writeBytes(out, ByteString.utf8(table.keyspace()));
        VarInts.writeBytes(out, ByteString.utf8(table.table()));
        out.putFixed(denial.schemaId(), Integer.BYTES).put(denial.isLatest() ? 1 : 0);
        store.put(StoreKeys.about(StoreKeys.DENIALS, table), out.toArray());
    }
}
