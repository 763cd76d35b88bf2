package io.tailrace.server;

import io.tailrace.apply.Plan;
import io.tailrace.apply.connectors.Deployment;
import io.tailrace.apply.connectors.WantedConnector;
import io.tailrace.apply.file.PipelineFile;
import io.tailrace.pipeline.connect.ConnectClient;
import io.tailrace.pipeline.connect.ConnectorInfo;
import io.tailrace.support.clocks.Interval;
import io.tailrace.support.errors.TailraceException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.KafkaException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies the pipeline file until that has worked once, and restarts the tasks of its connectors that fail. */
final class SinkKeeper {
    private static final Logger LOG = LoggerFactory.getLogger(SinkKeeper.class);
    private static final Duration RETRY = Duration.ofSeconds(3);
    private static final Duration LOOK = Duration.ofSeconds(30);

    private final Path pipeline;
    private final String mark;
    private final Deployment deployment;
    private final ConnectClient connect;
    private final Interval restarts = new Interval(LOOK);
    private boolean isApplied;
    private String reported = "";

    SinkKeeper(PipelineFile file, Deployment deployment) {
        this.pipeline = file.path();
        this.mark = WantedConnector.markOf(file, deployment);
        this.deployment = deployment;
        this.connect = deployment.connect();
    }

    /** Returns how long to pause. */
    Duration pass() {
        try {
            restartFailed();
            if (!isApplied) {
                apply();
            }
            reported = "";
            return LOOK;
        } catch (TailraceException | KafkaException e) {
            String problem = String.valueOf(e.getMessage());
            if (!problem.equals(reported)) {
                LOG.warn(
                        "{}{}",
                        isApplied ? "" : "The pipeline file is not applied yet, and the server keeps trying. ",
                        problem);
            }
            reported = problem;
            return RETRY;
        }
    }

    /** The file is read each time, so that a mistake can be corrected without a restart. */
    private void apply() {
        PipelineFile file = PipelineFile.read(pipeline);
        List<String> notes = new ArrayList<>();
        try (Plan plan = Plan.of(file, deployment, notes::add)) {
            notes.forEach(LOG::info);
            plan.steps().stream().flatMap(step -> step.lines().stream()).forEach(LOG::info);
            plan.carryOut().forEach(LOG::warn);
        }
        isApplied = true;
        LOG.info("Server is running");
    }

    private void restartFailed() {
        if (!restarts.tick(System.currentTimeMillis())) {
            return;
        }
        for (ConnectorInfo connector : connect.connectors()) {
            if (mark.equals(connector.config().get(WantedConnector.MARK))
                    && connector.states().contains("FAILED")) {
                LOG.warn(
                        "Restarting the connector {}, which has failed: {}",
                        connector,
                        String.join(" ", connect.failures(connector.name())));
                connect.restartFailed(connector.name());
            }
        }
    }
}
