package io.tailrace.console.actions;

import io.tailrace.admin.kafka.KafkaView;
import io.tailrace.admin.status.StatusFeed.Reading;
import io.tailrace.admin.status.Units;
import io.tailrace.console.watch.ConsoleTarget;
import io.tailrace.console.watch.SinkDetail;
import io.tailrace.console.watch.TableDetail;
import io.tailrace.pipeline.connect.ConnectClient;
import io.tailrace.pipeline.connect.ConnectorInfo;
import io.tailrace.support.errors.SetupException;
import java.util.List;
import org.apache.kafka.clients.admin.TopicDescription;

/** What is asked of Connect for one of the pipeline's sinks. */
record SinkActions(ConsoleTarget target, ConnectClient connect, SinkDetail detail, String table, String topic) {
    static SinkActions of(ConsoleTarget target, Reading reading, ActionRequest request) {
        SinkDetail detail = SinkDetail.of(reading.status(), request.require("sink", request.sink()));
        String table = request.table();
        if (!table.isEmpty() && !detail.tables().containsKey(table)) {
            throw new SetupException("The sink " + request.sink() + " does not read " + table + ".");
        }
        ConnectClient connect = ConnectClient.of(target.settings())
                .orElseThrow(() -> new SetupException("Set " + ConnectClient.URL + " to act on a sink."));
        SinkActions actions = new SinkActions(
                target,
                connect,
                detail,
                table,
                table.isEmpty() ? "" : TableDetail.factsOf(reading, table).rowTopic());
        var unused = actions.connector();
        return actions;
    }

    private String name() {
        return detail.sink().name();
    }

    private ConnectorInfo connector() {
        return connect.connectors().stream()
                .filter(connector -> connector.name().equals(name()))
                .findAny()
                .orElseThrow(() -> new SetupException(name() + " is a consumer group, and no connector of Connect's."));
    }

    ActionPlan pause() {
        return new ActionPlan(
                "Pause " + name(),
                List.of(
                        "Has Connect pause the sink. Its copy of " + tables()
                                + " stands still, while Kafka keeps the events. Cassandra and the other sinks are not affected.",
                        "If it stays paused for longer than the row topics keep deletes, it replays when it is resumed."),
                false,
                run -> {
                    connect.pause(name());
                    return "Connect is pausing " + name() + ".";
                });
    }

    ActionPlan resume() {
        return new ActionPlan(
                "Resume " + name(),
                List.of(
                        "Has Connect resume the sink, and restart any of its tasks that has failed. It then catches up with "
                                + tables() + "."),
                false,
                run -> {
                    connect.resume(name());
                    if (connector().states().contains("FAILED")) {
                        connect.restartFailed(name());
                    }
                    return "Connect is resuming " + name() + ".";
                });
    }

    ActionPlan replay() {
        return new ActionPlan(
                "Replay " + tables() + " into " + name(),
                List.of(
                        "Stops the sink for a moment, and has it read the row events of " + tables()
                                + " again from the start. A sink that was paused stays stopped until you resume it.",
                        "A sink that mirrors the source then removes the rows that the replay did not confirm. A webhook gets every row again.",
                        "The target is not emptied, and Cassandra is not read. New changes wait behind the replay."),
                false,
                run -> {
                    run.report("Stopping " + name() + " and resetting its offsets.");
                    rewind(connector());
                    return "The offsets are reset. The sink's page shows the replay.";
                });
    }

    private void rewind(ConnectorInfo sink) {
        if (topic.isEmpty()) {
            connect.rewind(sink);
            return;
        }
        try (KafkaView kafka = new KafkaView(target.settings())) {
            TopicDescription found = kafka.topics().get(topic);
            if (found == null) {
                throw new SetupException("There is no topic " + topic + " yet, and so nothing to replay.");
            }
            connect.rewind(sink, topic, found.partitions().size());
        }
    }

    private String tables() {
        return table.isEmpty() ? Units.count(detail.tables().size(), "table") : table;
    }
}
