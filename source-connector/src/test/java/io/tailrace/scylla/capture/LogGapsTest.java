package io.tailrace.scylla.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.NativeType;
import io.tailrace.scylla.cluster.CdcTable;
import io.tailrace.scylla.cluster.StreamSets;
import io.tailrace.scylla.offsets.SliceCheckpoint;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class LogGapsTest {
    private static final long TTL = Duration.ofDays(1).toMillis();

    private final LogGaps gaps = new LogGaps();
    private long now = 1_800_000_000_000L;
    private long alteredAt = 10;
    private long columnAt = 10;
    private long truncatedAt;
    private String comment = "";
    private SliceCheckpoint slice = begin(true);

    @Test
    void aTruncationCountsOnceWhateverTheNodesClockSays() {
        truncatedAt = now - TTL;
        assertThat(look(false)).contains("truncated");

        slice = begin(true);
        assertThat(look(false)).isEmpty();
        truncatedAt = 0;
        assertThat(look(false)).as("the node that knew is away").isEmpty();
    }

    @Test
    void noWriteThatWasTruncatedCountsForTheNextGeneration() {
        truncatedAt = now - 1000;

        assertThat(begin(true).generationOf(truncatedAt + 4999)).isZero();
        assertThat(begin(false).hasSnapshot()).isTrue();
        truncatedAt = now - TTL;
        assertThat(begin(false).hasSnapshot()).isFalse();
        truncatedAt = now + TTL;
        assertThat(begin(true).floor()).as("a node's clock is far ahead").isEqualTo(now + 5000);
    }

    @Test
    void anAlterThatShowsNoChangeMayHaveSwitchedCdcOffAndOn() {
        assertThat(look(false)).isEmpty();
        alteredAt++;

        assertThat(look(false)).contains("CDC may have been off");
    }

    @Test
    void aWatchedAlterOfAColumnOrAnOptionLeavesNoGap() {
        assertThat(look(false)).isEmpty();
        columnAt = ++alteredAt;
        assertThat(look(false)).isEmpty();
        slice = slice.with(slice.marks().withAlteration(alteredAt));

        comment = "read before the definition is";
        assertThat(look(false)).isEmpty();
        alteredAt++;
        assertThat(look(false)).isEmpty();
    }

    @Test
    void anyAlterThatWasNotWatchedMayHideAGap() {
        columnAt = ++alteredAt;
        assertThat(look(false)).as("the task was stopped").contains("CDC may have been off");

        slice = begin(true);
        now += 60_000;
        columnAt = ++alteredAt;
        assertThat(look(false)).as("ScyllaDB was out of reach").contains("CDC may have been off");
    }

    @Test
    void causesThatCanGoOnLetASnapshotEnd() {
        slice = slice.with(slice.marks().stale());
        assertThat(look(false)).isEmpty();
        assertThat(look(true)).contains("older than its snapshot");

        slice = begin(true).settledAt(now + TTL);
        now += TTL;
        assertThat(look(false)).isEmpty();
        assertThat(look(true)).contains("before the sweep");
    }

    private SliceCheckpoint begin(boolean wantsSnapshot) {
        return SliceCheckpoint.begin(observed(), 1, 0, wantsSnapshot, now);
    }

    private String look(boolean isAtRest) {
        now += 1000;
        return gaps.find(List.of(slice), observed(), isAtRest, now).orElse("");
    }

    private CdcTable.Ready observed() {
        TableDefinition table = new TableDefinition(
                new TableName("k", "t"),
                new UUID(1, 1),
                List.of(new Column("pk", NativeType.INT, Column.Kind.PARTITION_KEY, 0, false, columnAt)),
                List.of(),
                Set.of(),
                0,
                alteredAt);
        return new CdcTable.Ready(
                table,
                new UUID(2, 2),
                TTL,
                0,
                Map.of("comment", ByteString.utf8(comment)),
                truncatedAt,
                StreamSets.ofVnodes(null, ""),
                new TreeSet<>(Set.of(0L)),
                now);
    }
}
