package io.tailrace.agent.commitlog;

import io.tailrace.agent.commitlog.segment.SegmentFolders;
import io.tailrace.agent.commitlog.segment.SegmentName;
import io.tailrace.agent.disk.DurableFiles;
import io.tailrace.agent.disk.StateFile;
import io.tailrace.support.clocks.Interval;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Notices segments that go unread, also while the agent is down, and remembers any loss until it is acted on. */
public final class GapDetector {
    private static final Logger LOG = LoggerFactory.getLogger(GapDetector.class);

    /** It looks twice a second. After a longer pause, whole segments can have come and gone. */
    private static final Duration LONG_PAUSE = Duration.ofSeconds(3);

    /** @param indexed those of {@code all} in which Cassandra has marked CDC data */
    private record Listing(NavigableSet<Long> all, Set<Long> indexed) {}

    private final SegmentFolders folders;
    private final Path lossNote;
    private final boolean dropsSegments;
    private final InstantSource clock;
    private final StateFile file;
    private Listing known = new Listing(new TreeSet<>(), new HashSet<>());
    private long lookedAt;

    /** A loss that has not been acted on. */
    private boolean lost;

    public GapDetector(Path stateDir, SegmentFolders folders, boolean dropsSegments, InstantSource clock) {
        this.folders = folders;
        this.lossNote = stateDir.resolve("lost-changes");
        this.dropsSegments = dropsSegments;
        this.clock = clock;
        file = new StateFile(
                stateDir.resolve("segments.json"), "segments that went while the agent was down are then not noticed");
        file.read(json -> {
            json.required("all").forEach(id -> known.all().add(id.asLong()));
            json.required("indexed").forEach(id -> known.indexed().add(id.asLong()));
            lost = json.required("lost").asBoolean();
        });
    }

    @FunctionalInterface
    public interface Reaction {
        void to(Gap gap) throws IOException;
    }

    /**
     * A gap is reported again and again until the reaction to it has returned.
     *
     * @param drained whether the agent has read all there is. Until then more may be lost, and a resync would be in vain.
     */
    public void look(boolean drained, Reaction reaction) throws IOException {
        if (Files.exists(lossNote)) {
            remember(known, true);
            Files.delete(lossNote);
        }
        long now = clock.millis();
        Listing listed = list();
        Gap seen = gap(listed, Interval.hasElapsed(LONG_PAUSE, lookedAt, now));
        if (seen == Gap.LOST && !lost) {
            LOG.warn(
                    "Segments have left cdc_raw unread, so every table is resynced once the agent has caught up. Only the agent may delete from there; see also cdc_block_writes.");
        }
        boolean isLost = lost || seen == Gap.LOST;
        reaction.to(!isLost ? seen : drained ? Gap.LOST : Gap.NONE);
        lookedAt = now;
        remember(listed, isLost && !drained);
    }

    /** Whether the last look left a loss that waits for the agent to catch up. */
    public boolean hasLoss() {
        return lost;
    }

    /** Any thread may say that changes will not be published. The note outlives a crash. */
    public void noteLoss() throws IOException {
        if (!Files.exists(lossNote)) {
            Files.write(lossNote, new byte[0]);
            DurableFiles.forceFolderOf(lossNote);
        }
    }

    /** Called before the agent deletes segments that it has published. */
    public void forget(List<SegmentName> segments) throws IOException {
        Set<Long> indexed = new HashSet<>(known.indexed());
        segments.forEach(segment -> indexed.remove(segment.id()));
        remember(new Listing(known.all(), indexed), lost);
    }

    private Gap gap(Listing listed, boolean wasPaused) {
        if (!listed.all().containsAll(known.indexed())) {
            return Gap.LOST;
        }
        if (!wasPaused || known.all().isEmpty()) {
            return Gap.NONE;
        }
        // When cdc_raw is full, the oldest go first: while one that we know is left, none after it went that way.
        if (dropsSegments && Collections.disjoint(known.all(), listed.all())) {
            return Gap.LOST;
        }
        NavigableSet<Long> added = listed.all().tailSet(known.all().last(), false);
        boolean consecutive = added.isEmpty() || added.last() - known.all().last() == added.size();
        return consecutive && listed.all().containsAll(known.all()) ? Gap.NONE : Gap.UNSEEN;
    }

    private Listing list() throws IOException {
        NavigableSet<SegmentName> segments = folders.list().navigableKeySet();
        Listing listing = new Listing(new TreeSet<>(), new HashSet<>());
        for (SegmentName segment : segments) {
            listing.all().add(segment.id());
            if (known.indexed().contains(segment.id()) || folders.isIndexed(segment)) {
                listing.indexed().add(segment.id());
            }
        }
        return listing;
    }

    private void remember(Listing listing, boolean stillLost) throws IOException {
        if (!listing.equals(known) || stillLost != lost) {
            file.write(json -> {
                json.put("lost", stillLost);
                listing.all().forEach(json.putArray("all")::add);
                listing.indexed().forEach(json.putArray("indexed")::add);
            });
            known = listing;
            lost = stillLost;
        }
    }
}
