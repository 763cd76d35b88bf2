package io.tailrace.agent.parked;

import static java.util.Objects.requireNonNull;

import io.tailrace.agent.config.AgentSettings;
import io.tailrace.agent.publish.ChangePosition;
import io.tailrace.agent.publish.ParkedPayload;
import io.tailrace.agent.tables.LocalNode;
import io.tailrace.core.tables.TableName;
import io.tailrace.cql.NodeSession;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.kafka.KafkaClients;
import io.tailrace.pipeline.parked.Parked;
import io.tailrace.pipeline.parked.ParkedTopic;
import io.tailrace.pipeline.publish.ChangeTopicKeeper;
import io.tailrace.pipeline.publish.Outbox;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.support.errors.TailraceException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Replays what this node's agent has parked, whenever the cause may be gone: at the start, which new settings need, and after
 * a change of the schema or a snapshot. It works as the command does, with connections of its own, and also removes
 * the entries of undecodable bytes once their resync is done.
 */
public final class AutoReplay {
    private static final Logger LOG = LoggerFactory.getLogger(AutoReplay.class);
    private static final Duration PERIOD = Duration.ofSeconds(5);
    private static final Duration AFTER_A_TRY = Duration.ofSeconds(30);

    /** An entry is copied several times on its way, beside the log's own mutations. Larger ones are left to the command. */
    private static final long MAX_BYTES = Runtime.getRuntime().maxMemory() / 28;

    private static final Duration LONGEST_STAY = Duration.ofDays(4);

    private record Circumstances(long schemaReadings, Set<List<Object>> settled, long day) {}

    private final AgentSettings settings;
    private final LocalNode node;
    private @Nullable Circumstances tried;
    private boolean hasLeftSome = true;
    private long parkedBefore;

    public AutoReplay(AgentSettings settings, LocalNode node) {
        this.settings = settings;
        this.node = node;
    }

    /** Returns how long to pause. */
    public Duration pass() {
        long parked = node.metrics().parkedChanges();
        Circumstances now = circumstances();
        if (now.equals(tried) || (!hasLeftSome && parked == parkedBefore)) {
            tried = now;
            return PERIOD;
        }
        try {
            hasLeftSome = replay() > 0 || parked != parkedBefore;
            parkedBefore = parked;
            tried = now;
        } catch (TailraceException | KafkaException e) {
            LOG.debug("Cannot replay what is parked yet: {}", e.getMessage());
            return AFTER_A_TRY;
        } catch (RuntimeException e) {
            // This runs at every start, so a bad entry must not end the agent.
            LOG.warn("Cannot replay what is parked: {}", e.toString());
            tried = now;
        }
        return hasLeftSome ? AFTER_A_TRY : PERIOD;
    }

    private Circumstances circumstances() {
        return new Circumstances(
                node.catalog().readings(),
                node.captures().all().values().stream()
                        .filter(capture -> !capture.awaitsSnapshot())
                        .map(capture -> List.<Object>of(capture.tableId(), capture.generation()))
                        .collect(Collectors.toSet()),
                Duration.ofMillis(System.currentTimeMillis()).toDays());
    }

    /** Returns how many entries stay. */
    private long replay() {
        PipelineSettings pipeline = settings.pipeline();
        long[] left = {0};
        try (ParkedTopic topic = new ParkedTopic(pipeline)) {
            topic.forEachPage(this::isOwn, entries -> {
                try (NodeSession session = settings.session(settings.yaml());
                        Topics topics = ChangeTopicKeeper.open(pipeline);
                        Outbox<?> outbox = new Outbox<>(KafkaClients.producer(pipeline))) {
                    PayloadReplayer replayer = PayloadReplayer.on(settings, session, topics, outbox);
                    ParkedReplay replay = new ParkedReplay(topic, outbox, (parked, bytes) -> {
                        ParkedPayload payload = ParkedPayload.parse(bytes);
                        return payload.content() instanceof ParkedPayload.Undecoded undecoded
                                ? awaitResync(parked, payload.position(), undecoded)
                                : replayer.replay(parked, payload);
                    });
                    Map<Boolean, List<ParkedTopic.Entry>> byFit =
                            entries.stream().collect(Collectors.partitioningBy(entry -> entry.bytes() <= MAX_BYTES));
                    List<ParkedTopic.Entry> staying = new ArrayList<>(replay.take(requireNonNull(byFit.get(true))));
                    staying.addAll(requireNonNull(byFit.get(false)));
                    left[0] += staying.size();
                    replaceByResync(topic, staying, outbox);
                    if (replay.replayed() > 0) {
                        LOG.info("{} parked changes have been replayed, or are needless", replay.replayed());
                    }
                }
            });
        }
        return left[0];
    }

    /**
     * An old entry may hold the values of a row that has been deleted since. A resync brings all that it would, and parks again only
     * what the node still has. Undecodable entries never get this old, as each has had its resync.
     */
    private void replaceByResync(ParkedTopic topic, List<ParkedTopic.Entry> entries, Outbox<?> outbox) {
        Instant oldest = Instant.now().minus(LONGEST_STAY);
        List<ParkedTopic.Entry> old = entries.stream()
                .filter(entry -> !entry.parked().table().isEmpty()
                        && entry.parked().time().isBefore(oldest))
                .toList();
        if (old.isEmpty()) {
            return;
        }
        Set<String> tables =
                old.stream().map(entry -> ParkedReplay.tableOf(entry.parked())).collect(Collectors.toSet());
        LOG.info("Resyncing {} in place of changes that have been parked for {} days", tables, LONGEST_STAY.toDays());
        try {
            node.captures().requireResync(table -> tables.contains(table.toString()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        ParkedReplay.remove(topic, old, outbox);
    }

    /** An entry names one table of its mutation, whose others are in the same keyspace. Damaged bytes may be of any. */
    private @Nullable String awaitResync(Parked parked, ChangePosition position, ParkedPayload.Undecoded content) {
        Predicate<TableName> touched =
                table -> parked.table().isEmpty() || table.keyspace().equals(parked.keyspace());
        try {
            if (!content.isResynced()) {
                node.captures().requireResync(touched);
            } else if (node.captures().awaitsSnapshot(touched)) {
                return "its resync is not done";
            }
            Files.deleteIfExists(position.withheldFile(node.stateDir()));
            return null;
        } catch (IOException e) {
            return e.toString();
        }
    }

    private boolean isOwn(Parked parked) {
        return parked.stage() == Parked.Stage.AGENT && parked.origin().startsWith(node.id() + "/");
    }
}
