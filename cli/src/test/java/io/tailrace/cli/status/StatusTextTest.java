package io.tailrace.cli.status;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.admin.kafka.ConsumerLag.Backlog;
import io.tailrace.admin.status.Status;
import io.tailrace.admin.status.Status.State;
import io.tailrace.cli.common.StandardOutput;
import io.tailrace.pipeline.control.NodeFacts;
import io.tailrace.pipeline.topics.SinkNote;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class StatusTextTest {
    private static final UUID ID = new UUID(0, 1);

    private final Status.Copy copy = new Status.Copy(
            new Backlog(120, 4200), new SinkNote(3, "A NUL.", "A lock.", ""), Status.Completeness.of(1000, 6500));
    private final Status status = new Status(
            "cdc",
            List.of(
                    new Status.Node(
                            ID,
                            State.RUNNING,
                            300L,
                            100L,
                            2000L,
                            0,
                            new NodeFacts("db:9042", 1, 1L << 30, 4L << 30, 0, true, true, true, 0, 0)),
                    new Status.Node(ID, State.RUNNING, 0L, 700L, null, 0, null)),
            new Status.Reconciler(State.RUNNING, 1, 0, Status.Completeness.of(5700, 6500)),
            List.of(
                    new Status.Sink("pg", State.PAUSED, 2, 4200, copy.completeness()),
                    new Status.Sink("es", State.RUNNING, 1, 0, Status.Completeness.UNKNOWN)),
            List.of(
                    new Status.Table(
                            "shop.carts",
                            1,
                            List.of(new Status.Snapshot(ID, "running", 40, "40% done")),
                            4,
                            true,
                            2,
                            1,
                            Status.Completeness.of(5700, 6500),
                            Backlog.NONE,
                            Map.of("pg", copy),
                            Set.of(),
                            null),
                    new Status.Table(
                            "shop.orders",
                            1,
                            List.of(),
                            1,
                            true,
                            0,
                            0,
                            Status.Completeness.UNKNOWN,
                            Backlog.NONE,
                            Map.of(),
                            Set.of(),
                            null),
                    new Status.Table(
                            "shop.prices",
                            1,
                            List.of(),
                            0,
                            true,
                            0,
                            0,
                            Status.Completeness.UNKNOWN,
                            Backlog.NONE,
                            Map.of(),
                            Set.of(),
                            null),
                    new Status.Table(
                            "shop.users",
                            1,
                            List.of(),
                            0,
                            false,
                            0,
                            0,
                            Status.Completeness.UNKNOWN,
                            Backlog.NONE,
                            Map.of(),
                            Set.of(),
                            null)),
            2,
            List.of(),
            false,
            List.of());

    @Test
    void theScreenHasRoomForASourceWithoutCdcRaw() {
        assertThat(String.join("\n", StatusText.lines(status))
                        .replace(ID.toString(), "ID")
                        .replaceAll(" +", " "))
                .isEqualTo("""
                        NODE ADDRESS AGENT HEARTBEAT LAST CHANGE LAG CDC_RAW SPOOL
                        ID db:9042 running 0.3 s ago 2.0 s ago 0.1 s 25% of 4096 MiB 0 B
                        ID - running 0.0 s ago - 0.7 s - -

                        STAGE STATE WORKERS LAG
                        reconciler running 1 0.8 s
                        sink pg paused 2 5.5 s
                        sink es running 1 -

                        TABLE SNAPSHOT PARKED RECONCILER PG
                        shop.carts 70% 2 0.8 s, 1 withheld 5.5 s, 120 unread, blocked, 3 set aside
                        shop.orders applying 0 - -
                        shop.prices filling 0 - -
                        shop.users done 0 - -

                        Snapshot of shop.carts on ID: 40% done
                        2 parked in all. See tailrace parked list.""");
    }

    @Test
    void aCopyIsOneFlatObjectInJson() {
        assertThat(StandardOutput.json(status)).containsIgnoringWhitespaces("""
                "pg": {"events": 120, "lag_ms": 4200, "set_aside": 3, "set_aside_reason": "A NUL.", "blocked": "A lock.", "replaying": "",
                "complete_until": "1970-01-01T00:00:01Z", "watermark_lag_ms": 5500}""");
    }
}
