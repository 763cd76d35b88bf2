package io.tailrace.agent.imports;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.agent.jmx.FlushCount;
import io.tailrace.agent.sstable.SSTableOrigin;
import io.tailrace.agent.sstable.SSTableOrigin.LogPosition;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A model of a table's files. The same is tried on a real node end to end. */
class SSTableLedgerTest {
    private static final long SEGMENT = 5000;

    private record SSTable(Set<Integer> keys, LogPosition flushedAt, boolean isOwn) {}

    @TempDir
    Path dir;

    private final Map<SSTableLedger.File, SSTable> live = new HashMap<>();
    private final Set<Integer> memtable = new HashSet<>();
    private SSTableLedger ledger = SSTableLedger.sinceBirth(0);
    private int ids;
    private long now = 1;
    private long flushes;
    private long merged;

    private void write(int... keys) {
        for (int key : keys) {
            memtable.add(key);
            ledger.budget.add(1);
        }
    }

    private void add(Set<Integer> keys, LogPosition flushedAt, boolean isOwn) {
        live.put(
                new SSTableLedger.File("nb-" + ++ids + "-big-Data.db", 1),
                new SSTable(Set.copyOf(keys), flushedAt, isOwn));
    }

    private void flush() {
        if (!memtable.isEmpty()) {
            add(memtable, new LogPosition(SEGMENT, ids + 1), true);
            memtable.clear();
            flushes++;
        }
    }

    private void compact(List<SSTableLedger.File> inputs) {
        List<SSTable> gone = inputs.stream().map(live::remove).toList();
        Set<Integer> keys = new HashSet<>();
        gone.forEach(sstable -> keys.addAll(sstable.keys()));
        merged += gone.stream().mapToInt(sstable -> sstable.keys().size()).sum() - keys.size();
        add(
                keys,
                gone.stream()
                        .filter(SSTable::isOwn)
                        .map(SSTable::flushedAt)
                        .max(Comparator.naturalOrder())
                        .orElse(LogPosition.NONE),
                true);
    }

    private void compactAll() {
        compact(List.copyOf(live.keySet()));
    }

    private void look() {
        Map<SSTableLedger.File, SSTableOrigin> came = new HashMap<>();
        live.forEach((file, sstable) -> {
            if (!ledger.files.containsKey(file)) {
                came.put(
                        file,
                        new SSTableOrigin(
                                sstable.isOwn(),
                                sstable.flushedAt(),
                                sstable.keys().size()));
            }
        });
        List<SSTableLedger.File> went = ledger.files.keySet().stream()
                .filter(file -> !live.containsKey(file))
                .toList();
        ledger.look(came, went, segment -> segment == SEGMENT, true, now);
    }

    private String verdict() {
        look();
        now += SSTableLedger.QUIET_MILLIS;
        if (ledger.canAudit(now, now)) {
            ledger.audit(
                    ledger.period, new TableActivity.Counts(new FlushCount(SEGMENT, flushes, flushes), merged), now);
            merged = 0;
        }
        return ledger.finding;
    }

    private void restartAgent() throws IOException {
        Path path = dir.resolve("ledger.json");
        new LedgerFile(path).write(ledger);
        ledger = new LedgerFile(path).read(now).orElseThrow();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
    void flushesAndCompactionsAreNeverAFindingWhateverIsSeenOfThem(long seed) throws IOException {
        Random random = new Random(seed);
        for (int step = 0; step < 600; step++) {
            switch (random.nextInt(12)) {
                case 0, 1, 2, 3 -> write(seed % 2 == 0 ? step : random.nextInt(20));
                case 4, 5, 6 -> flush();
                case 7, 8 -> {
                    List<SSTableLedger.File> files = new ArrayList<>(live.keySet());
                    files.sort(SSTableLedger.File.BY_AGE);
                    Collections.shuffle(files, random);
                    if (!files.isEmpty()) {
                        compact(files.subList(0, 1 + random.nextInt(files.size())));
                    }
                }
                case 9 -> look();
                case 10 -> assertThat(verdict()).as("at step %d", step).isNull();
                default -> {
                    restartAgent();
                }
            }
        }
    }

    @Test
    void anotherNodesFileIsFoundAtOnceAndTheFindingIsStored() throws IOException {
        add(Set.of(1), LogPosition.NONE, false);
        look();
        restartAgent();

        assertThat(ledger.finding).contains("nb-1-big-Data.db did not come through the commit log");
    }

    @Test
    void theNodesOwnBackupIsFoundAlsoInThePlaceOfNewerFiles() {
        write(1);
        flush();
        Map<SSTableLedger.File, SSTable> backup = Map.copyOf(live);
        write(2);
        flush();
        compactAll();
        assertThat(verdict()).isNull();
        live.clear();
        live.putAll(backup);

        assertThat(verdict()).contains("did not come through");
    }

    @Test
    void anotherTablesFlushIsFoundEvenWhereTheLogWouldAllowItsSize() {
        write(1, 2, 3);
        add(Set.of(9), new LogPosition(SEGMENT, 100), true);

        assertThat(verdict()).contains("not its own");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 9})
    void anImportThatWasCompactedUnseenIsFoundBeItOfOldKeysOrNew(int key) {
        write(1, 2);
        flush();
        assertThat(verdict()).isNull();
        write(3, 4);
        flush();
        add(Set.of(key), LogPosition.NONE, false);
        compactAll();

        assertThat(verdict()).contains("1 more partitions");
    }

    @Test
    void aFlushFromARunWithoutCdcIsFound() {
        write(1, 1, 1);
        add(Set.of(7), new LogPosition(SEGMENT - 1, 0), true);

        assertThat(verdict()).contains("without CDC");
    }

    @Test
    void budgetThatOverwritesLeftLapses() {
        write(1, 1, 1, 1);
        for (int i = 0; i < 3; i++) {
            look();
            now += 600_000;
        }
        flush();

        assertThat(verdict()).isNull();
        assertThat(ledger.budget.left()).isZero();
    }
}
