package io.tailrace.reconciler.output;

import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.kafka.KafkaUnavailableException;
import io.tailrace.pipeline.topics.TopicState;
import io.tailrace.pipeline.topics.TopicWatch;
import io.tailrace.reconciler.process.Environment;
import io.tailrace.support.errors.SetupException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;

/** The topics of one task's tables that Kafka refuses it, for the monitor. */
final class BlockedTopics {
    private static final long ASK_AGAIN_MILLIS = 5_000;

    private record Refused(String reason, long at) {}

    private final Environment environment;
    private final Map<String, Refused> refused = new HashMap<>();
    private Map<String, String> found = new HashMap<>();

    BlockedTopics(Environment environment) {
        this.environment = environment;
    }

    /** Notes what is denied of a table, and looks after its row topic unless that is. */
    void check(TableName table, Runnable tendRowTopic) {
        String rows = environment.names().rows(table);
        isAllowed(environment.names().changes(table), "read", TopicState::mayRead);
        if (!isAllowed(rows, "read and write", state -> state.mayRead() && state.mayWrite())) {
            return;
        }
        long now = environment.clock().millis();
        Refused last = refused.get(rows);
        if (last == null || Math.abs(now - last.at()) >= ASK_AGAIN_MILLIS) {
            try {
                tendRowTopic.run();
                refused.remove(rows);
            } catch (KafkaUnavailableException e) {
                throw e;
            } catch (SetupException e) {
                refused.put(rows, new Refused(String.valueOf(e.getMessage()), now));
            }
        }
        Refused present = refused.get(rows);
        if (present != null) {
            found.put(rows, present.reason());
        }
    }

    private boolean isAllowed(String topic, String action, Predicate<TopicState> hasRight) {
        TopicWatch watch = environment.topics().watch();
        TopicState state = watch.view().get(topic);
        if (state == null) {
            watch.askFor(topic);
        } else if (!hasRight.test(state)) {
            found.put(
                    topic,
                    "Kafka does not let the reconciler " + action + " " + topic
                            + ", so that table waits. Grant that right.");
            return false;
        }
        return true;
    }

    /** The reasons by topic, since the last call. */
    Map<String, String> take() {
        Map<String, String> all = found;
        found = new HashMap<>();
        return all;
    }
}
