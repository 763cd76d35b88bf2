package io.tailrace.topic;

import io.tailrace.core.SetupException;
import io.tailrace.core.TableName;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.Uuid;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The change topics that a source writes to. One that goes is made again while its table is captured, which frees the
 * producer that waits for it. The reconciler sees that it is another topic, and asks for a resync.
 */
final class KeptTopics {
    private static final Logger LOG = LoggerFactory.getLogger(Topics.class);

    private final Map<TableName, Uuid> ids = new ConcurrentHashMap<>();

    void keep(TableName table, Uuid id) {
        ids.put(table, id);
    }

    void mend(Topics topics) {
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
                remake(topics, table, id);
            }
        });
    }

    private void remake(Topics topics, TableName table, Uuid id) {
        try (ControlLog control = ControlLog.read(topics.admin().settings())) {
            if (control.capturers(table).isEmpty()) {
                ids.remove(table, id);
                return;
            }
        }
        LOG.warn("The change topic of {} was deleted. Making it again", table);
        try {
            topics.ensureChangeTopic(table.keyspace(), table.table());
        } catch (KafkaUnavailableException e) {
            throw e;
        } catch (SetupException e) {
            // The source meets the same refusal when its write has failed, and reports it.
            LOG.warn("{}", e.getMessage());
            ids.remove(table, id);
        }
    }
}
