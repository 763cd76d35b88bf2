package io.tailrace.scylla.capture;

import io.tailrace.core.tables.Generation;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.control.CaptureStop;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.control.ControlRecord.Status;
import io.tailrace.pipeline.control.SnapshotStatus;
import io.tailrace.scylla.read.TaskServices;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One task's status of one table in the control topic. */
final class TaskAnnouncer {
    private final TaskServices task;
    private final TableName name;
    private final ControlLog control;
    private @Nullable Status announced;
    private long acknowledged = Generation.NONE;

    TaskAnnouncer(TaskServices task, TableName name, ControlLog control) {
        this.task = task;
        this.name = name;
        this.control = control;
    }

    /** It may not have come back through the control topic yet. */
    Optional<Status> last() {
        return Optional.ofNullable(announced);
    }

    /** Kafka has a new generation before any change is sent under it: the reconciler counts on that when it asks for the next. */
    boolean isAcknowledged(long generation) {
        return acknowledged == generation;
    }

    /** Returns whether the generation or its snapshot's phase is new. */
    boolean progress(TableDefinition table, long generation, SnapshotStatus snapshot) {
        Status last = announced;
        announce(new Status(task.share().node(), table, generation, snapshot));
        return last == null
                || last.generation() != generation
                || last.snapshot().phase() != snapshot.phase();
    }

    /**
     * Says that nothing is published, if anything ever was.
     *
     * @param present what has the name now, if that is known. Another table there proves that the announced one was dropped.
     */
    void stop(CaptureStop stop, @Nullable TableDefinition present) {
        if (control.newest(name).isEmpty() && (announced == null || announced.stop() != null)) {
            return;
        }
        Status newest = Stream.concat(last().stream(), control.newest(name).stream())
                .max(Comparator.comparingLong(Status::generation))
                .orElseThrow();
        long generation = newest.generation();
        if (Generation.isDropped(generation)
                || stop.kind() == CaptureStop.Kind.DROPPED
                || (present != null && !present.id().equals(newest.table().id()))) {
            announce(new Status(
                    task.share().node(),
                    newest.table(),
                    Generation.isDropped(generation) ? generation : Generation.afterDrop(generation),
                    SnapshotStatus.done(List.of()),
                    new CaptureStop(CaptureStop.Kind.DROPPED, name + " was dropped.")));
        } else {
            announce(new Status(
                    task.share().node(), newest.table(), generation, SnapshotStatus.failed(stop.detail()), stop));
        }
    }

    /** A predecessor that was slow to stop can send an old status after this task's own, which is then repeated. */
    private void announce(Status status) {
        ControlLog.Report seen = control.reports(name).get(status.node());
        boolean isOverwritten = seen != null
                && (seen.generation() != status.generation()
                        || seen.snapshot().phase() != status.snapshot().phase());
        if (isOverwritten || !status.equals(announced)) {
            announced = status;
            task.publisher().broadcast(status);
            task.publisher().afterAcknowledged(() -> acknowledged = status.generation());
        }
    }
}
