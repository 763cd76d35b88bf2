package io.tailrace.reconciler.streams;

import io.tailrace.pipeline.topics.MinInSyncReplicas;
import io.tailrace.pipeline.topics.TopicState;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.reconciler.recovery.CheckedStore;
import io.tailrace.support.errors.SetupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Ties {@code state.dir} to the changelog that it is a copy of. Streams knows that only by offsets, which a new topic has too. */
final class LocalStateCheck {
    private static final String VERSION = "1 ";

    private final Topics topics;
    private final String changelog;
    private final Path file;
    private @Nullable TopicState source;

    LocalStateCheck(Topics topics, Path stateDir) {
        this.topics = topics;
        this.changelog = topics.names().changelog();
        this.file = stateDir.resolve(changelog + ".id");
    }

    /** Before Streams starts: wipes state whose changelog has gone, and makes that again. */
    void open(Runnable wipe) {
        Optional<TopicState> present = topics.admin().describe(changelog);
        if (present.filter(TopicState::isHidden).isPresent()) {
            return;
        }
        int count = present.map(TopicState::partitions).orElse(topics.partitions());
        if (count != topics.partitions()) {
            throw new SetupException("Topic " + changelog + " has " + count + " partitions and "
                    + topics.names().control() + " has " + topics.partitions()
                    + ". Run tailrace repartition --partitions " + topics.partitions() + ".");
        }
        try {
            if (present.isEmpty()
                    || (Files.exists(file) && !Files.readString(file).equals(text(present.get())))) {
                wipe.run();
                Files.deleteIfExists(file);
            }
        } catch (IOException e) {
            throw unwritable(e);
        }
        adopt(topics.ensureChangelog(CheckedStore.DELETE_RETENTION));
    }

    /** While Streams runs. */
    boolean hasLostItsChangelog() {
        topics.watch().askFor(changelog);
        TopicState seen = topics.watch().view().get(changelog);
        if (source == null) {
            Optional.ofNullable(seen).filter(state -> !state.isHidden()).ifPresent(this::adopt);
            return false;
        }
        return seen == null || !(seen.isHidden() || seen.id().equals(source.id()));
    }

    private void adopt(TopicState topic) {
        MinInSyncReplicas.raise(topics.admin(), changelog, topic);
        topics.watch().askFor(changelog);
        topics.watch().look();
        try {
            Path next = Files.writeString(file.resolveSibling(file.getFileName() + ".new"), text(topic));
            Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw unwritable(e);
        }
        source = topic;
    }

    private static String text(TopicState topic) {
        return VERSION + topic.id() + "\n";
    }

    private SetupException unwritable(IOException e) {
        return new SetupException(
                "Cannot write " + file + " (" + e.getMessage() + "). Free disk space, or check its permissions.", e);
    }
}
