package io.tailrace.apply;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.tailrace.apply.connectors.Deployment;
import io.tailrace.apply.connectors.SecretFolder;
import io.tailrace.apply.connectors.SecretPolicy;
import io.tailrace.apply.connectors.WantedConnector;
import io.tailrace.apply.file.PipelineFile;
import io.tailrace.apply.file.SinkEntry;
import io.tailrace.apply.file.Typed;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.connect.ConnectClient;
import io.tailrace.pipeline.connect.ConnectorInfo;
import io.tailrace.support.clocks.Deadline;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.errors.UnavailableException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What it takes to make Connect match a file, all of which has been checked. Closing it deletes the stored secrets that are not in use. */
public final class Plan implements AutoCloseable {
    private static final Duration START = Duration.ofMinutes(2);
    private static final Duration PAUSE = Duration.ofMillis(200);

    /** Connect reports the tasks from before a change for a moment longer. */
    private static final Duration STEADY = Duration.ofSeconds(1);

    private final ConnectClient connect;
    private final Optional<SecretFolder> folder;
    private final @Nullable FileChannel lock;
    private final Map<String, WantedConnector> wanted = new LinkedHashMap<>();
    private final List<ConnectorStep> steps = new ArrayList<>();

    private Plan(Deployment deployment) {
        connect = deployment.connect();
        folder = deployment.secretFolder();
        lock = folder.map(SecretFolder::lock).orElse(null);
    }

    /**
     * Changes no connector.
     *
     * @param notes takes what may be a mistake, and need not be one
     * @throws SetupException with a line for each mistake
     */
    public static Plan of(PipelineFile file, Deployment deployment, Consumer<String> notes) {
        Plan plan = new Plan(deployment);
        try {
            plan.make(file, deployment, notes);
            return plan;
        } catch (RuntimeException e) {
            plan.close();
            throw e;
        }
    }

    private void make(PipelineFile file, Deployment deployment, Consumer<String> notes) {
        SecretPolicy secrets =
                folder.<SecretPolicy>map(SecretPolicy.Stored::new).orElseGet(SecretPolicy.ByWorker::new);
        WantedConnector.allOf(file, deployment, secrets).forEach(connector -> wanted.put(connector.name(), connector));
        Typed prefix = file.addresses().get(PipelineSettings.TOPIC_PREFIX);
        if (prefix != null
                && !deployment
                        .settings()
                        .topicPrefix()
                        .equals(file.filledAddresses().get(PipelineSettings.TOPIC_PREFIX))) {
            throw prefix.place().problem("prefix differs from the topic.prefix of --config. Correct one of them.");
        }
        String mark = WantedConnector.markOf(file, deployment);
        Map<String, ConnectorInfo> present = connectors();
        List<String> problems = new ArrayList<>();
        for (WantedConnector connector : wanted.values()) {
            ConnectorInfo old = present.get(connector.name());
            if (old != null && !mark.equals(old.config().get(WantedConnector.MARK))) {
                problems.add(connector.place() + ": Connect has a connector " + old.name()
                        + " that this pipeline did not make."
                        + " Give it another name, or delete that connector to have the file take its place.");
            } else {
                steps.add(ConnectorStep.toward(connector, old));
            }
        }
        present.values().stream()
                .filter(old -> mark.equals(old.config().get(WantedConnector.MARK)) && !wanted.containsKey(old.name()))
                .forEach(old -> steps.add(new ConnectorStep(ConnectorStep.Action.REMOVE, old.name(), List.of())));
        List<WantedConnector> written =
                steps.stream().filter(ConnectorStep::writes).map(this::wantedBy).toList();
        List<SinkEntry> sinks = written.stream()
                .flatMap(connector -> Stream.ofNullable(connector.sink()))
                .toList();
        if (sinks.stream().anyMatch(sink -> !sink.tables().isEmpty())) {
            List<String> coming =
                    file.scylla() == null ? List.of() : file.scylla().tables();
            sinks.forEach(new TableChecks(TableChecks.captured(deployment.settings()), coming, problems, notes)::check);
        }
        for (WantedConnector connector : written) {
            connect.validate(connector.className(), connector.config())
                    .forEach((setting, problem) ->
                            problems.add(connector.origins().getOrDefault(setting, connector.place()) + ": " + connector
                                    + ": " + problem));
        }
        if (!problems.isEmpty()) {
            throw new SetupException(
                    String.join("\n", problems.stream().distinct().toList()));
        }
    }

    public List<ConnectorStep> steps() {
        return List.copyOf(steps);
    }

    /** Waits until what it has started runs, and returns why any does not. */
    public List<String> carryOut() {
        // Removals come first, so that a renamed sink never runs beside itself.
        steps.stream()
                .filter(step -> step.action() == ConnectorStep.Action.REMOVE)
                .forEach(step -> connect.delete(step.connector()));
        List<String> started = new ArrayList<>();
        Map<String, ConnectorInfo> present = connectors();
        for (ConnectorStep step : steps) {
            if (step.writes()) {
                put(wantedBy(step), present.get(step.connector()));
                started.add(step.connector());
            } else if (step.action() == ConnectorStep.Action.RESTART) {
                connect.restartFailed(step.connector());
                started.add(step.connector());
            }
        }
        return started.isEmpty() ? List.of() : await(started);
    }

    private void put(WantedConnector connector, @Nullable ConnectorInfo old) {
        if (old != null && connector.needsRewindAfter(old.config())) {
            connect.putAndRewind(old, connector.config());
        } else {
            connect.put(connector.name(), connector.config());
        }
    }

    private List<String> await(List<String> names) {
        Deadline deadline = Deadline.after(START);
        Deadline steady = Deadline.after(STEADY);
        while (true) {
            Map<String, ConnectorInfo> present = connectors();
            List<String> starting =
                    names.stream().filter(name -> isStarting(present.get(name))).toList();
            if (!starting.isEmpty()) {
                steady = Deadline.after(STEADY);
            }
            if (steady.hasPassed() || deadline.hasPassed()) {
                return Stream.concat(
                                starting.stream().map(name -> name + " has not started yet. See the worker's log."),
                                names.stream()
                                        .flatMap(name -> connect.failures(name).stream()
                                                .map(trace -> name + " has failed: " + trace)))
                        .toList();
            }
            LockSupport.parkNanos(PAUSE.toNanos());
        }
    }

    private static boolean isStarting(@Nullable ConnectorInfo connector) {
        return connector == null
                || connector.states().stream().anyMatch(state -> state.matches("UNASSIGNED|RESTARTING"))
                || (connector.tasks().isEmpty() && connector.state().equals(ConnectorInfo.RUNNING));
    }

    private WantedConnector wantedBy(ConnectorStep step) {
        return requireNonNull(wanted.get(step.connector()));
    }

    private Map<String, ConnectorInfo> connectors() {
        return connect.connectors().stream()
                .collect(toMap(ConnectorInfo::name, connector -> connector, (one, same) -> one, TreeMap::new));
    }

    @Override
    public void close() {
        try (FileChannel unused = lock) {
            folder.ifPresent(secrets -> secrets.keepOnlyThoseOf(connect.connectors()));
        } catch (UnavailableException e) {
            // The next plan deletes them.
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
