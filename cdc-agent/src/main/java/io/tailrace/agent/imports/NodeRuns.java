package io.tailrace.agent.imports;

import static io.tailrace.agent.commitlog.segment.SegmentName.SAME_RUN_IDS;

import io.tailrace.agent.commitlog.segment.SegmentFolders;
import io.tailrace.agent.commitlog.segment.SegmentName;
import io.tailrace.agent.disk.StateFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.NavigableSet;
import java.util.TreeSet;

/** The runs of the node that have left a trace in {@code cdc_raw}, each by some of its segment ids. */
final class NodeRuns {
    private static final int REMEMBERED = 256;

    private final SegmentFolders folders;
    private final StateFile file;
    private NavigableSet<Long> ids = new TreeSet<>();
    private long beyond = Long.MAX_VALUE;

    NodeRuns(Path stateDir, SegmentFolders folders) {
        this.folders = folders;
        file = new StateFile(stateDir.resolve("runs.json"), "a past run with cdc_enabled: false may then go unnoticed");
        file.read(json -> json.required("segments").forEach(id -> ids.add(id.asLong())));
    }

    /** Takes in the segments that are there, and tells of each run that is new. */
    void look(Runnable onRestart) throws IOException {
        NavigableSet<Long> next = new TreeSet<>(ids);
        beyond = Long.MAX_VALUE;
        for (SegmentName segment : folders.list().keySet()) {
            if (!isNear(next, segment.id(), SAME_RUN_IDS / 2)) {
                if (!next.isEmpty() && !isNear(next, segment.id(), SAME_RUN_IDS)) {
                    onRestart.run();
                }
                next.add(segment.id());
            }
            beyond = segment.id() + SAME_RUN_IDS;
        }
        while (next.size() > REMEMBERED) {
            next.pollFirst();
        }
        if (!next.equals(ids)) {
            file.write(json -> next.forEach(json.putArray("segments")::add));
            ids = next;
        }
    }

    /** True for what is too old to tell. */
    boolean wasLogged(long segment) {
        return ids.isEmpty() || segment < ids.first() || isNear(ids, segment, 2 * SAME_RUN_IDS);
    }

    /** An id that the present run has not reached. */
    long beyond() {
        return beyond;
    }

    private static boolean isNear(NavigableSet<Long> ids, long id, long distance) {
        return !ids.subSet(id - distance, id + distance).isEmpty();
    }
}
