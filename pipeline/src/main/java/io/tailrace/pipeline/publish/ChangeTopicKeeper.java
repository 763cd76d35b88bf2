package io.tailrace.pipeline.publish;

import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.topics.TopicState;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.support.errors.SetupException;
import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The change topics that a source writes to. One that goes is made again while its table is captured, which frees the
 * producer that waits for it. The reconciler sees that it is another topic, and asks for a resync.
 */
public final class ChangeTopicKeeper {
    private static final Logger LOG = LoggerFactory.getLogger(ChangeTopicKeeper.class);

    private final Map<TableName, Uuid> ids;
    private final Topics topics;

    private ChangeTopicKeeper(Topics topics) {
        this.topics = topics;
        this.ids = topics.changeTopics();
    }

    /** Opens the topics as a source needs them. */
    public static Topics open(PipelineSettings settings) {
        Topics topics = Topics.open(settings);
        topics.watch().afterEachLook(new ChangeTopicKeeper(topics)::remakeDeleted);
        return topics;
    }

    private void remakeDeleted() {
        ids.forEach((table, id) -> {
            String topic = topics.names().changes(table);
            TopicState seen = topics.watch().view().get(topic);
            if (topics.isOutdated()
                    || (seen != null && (seen.isHidden() || seen.id().equals(id)))) {
                return;
            }
            // The view may be older than the topic.
            topics.watch().askFor(topic);
            if (topics.admin()
                    .describe(topic)
                    .filter(now -> now.id().equals(id))
                    .isEmpty()) {
                remake(table, id);
            }
        });
    }

    private void remake(TableName table, Uuid id) {
        try (ControlLog control = ControlLog.read(topics.admin().settings())) {
            if (control.capturers(table).isEmpty()) {
                ids.remove(table, id);
                return;
            }
        }
        LOG.warn("The change topic of {} was deleted. Making it again", table);
        try {
            topics.ensureChangeTopic(table.keyspace(), table.table());
            topics.afterRemake().forEach(Runnable::run);
        } catch (SetupException e) {
            // The source meets the same refusal when its write has failed, and reports it.
            LOG.warn("{}", e.getMessage());
            ids.remove(table, id);
        }
    }
}
