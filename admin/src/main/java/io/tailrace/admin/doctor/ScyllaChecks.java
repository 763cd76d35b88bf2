package io.tailrace.admin.doctor;

import static io.tailrace.admin.doctor.Finding.error;
import static java.util.Objects.requireNonNull;

import io.tailrace.admin.status.Status;
import io.tailrace.admin.status.Units;
import io.tailrace.pipeline.connect.ConnectClient;
import io.tailrace.pipeline.connect.ConnectorInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The findings about the ScyllaDB source, whose tasks take the place of agents. */
final class ScyllaChecks {
    private static final String LOOK = "See the source connector's state in Connect, and its worker's log.";

    private ScyllaChecks() {}

    static Optional<Finding> task(Status.Node task) {
        String name = "The source task " + task.id();
        return Optional.ofNullable(
                switch (task.state()) {
                    case NO_AGENT -> error(name + " has not started. No resync ends without it.", LOOK);
                    case SILENT ->
                        error(
                                name + " has sent no heartbeat for " + Units.time(requireNonNull(task.heartbeatAgeMs()))
                                        + ".",
                                LOOK);
                    case BEHIND ->
                        error(
                                name + " is " + Units.time(requireNonNull(task.lagMs()))
                                        + " behind, with its re-scan window.",
                                "If that grows, see its worker's log, or raise tasks.max. Keep health.max.lag.ms above that window.");
                    case STARTING ->
                        error(
                                name + " has not caught up since its start.",
                                "Wait. If this lasts, its worker's log says what it waits for.");
                    default -> null;
                });
    }

    /** Only a worker has the connector's code and its secrets, so it is the one that asks ScyllaDB. */
    static List<Finding> connector(ConnectClient connect, ConnectorInfo source) {
        List<Finding> found = new ArrayList<>();
        if (source.states().stream().anyMatch(state -> state.matches("PAUSED|STOPPED"))) {
            found.add(error(
                    source + " is paused or stopped, so nothing is captured.",
                    "Resume it. Once the CDC log has expired, that takes a resync."));
        }
        connect.validate(source.className(), source.config())
                .values()
                .forEach(problem -> found.add(error(source + ": " + problem)));
        return found;
    }
}
