package io.tailrace.admin.doctor;

import io.tailrace.admin.doctor.Diagnosis.Check;
import io.tailrace.admin.kafka.KafkaView;
import io.tailrace.admin.status.Status;
import io.tailrace.admin.status.StatusReader;
import io.tailrace.agent.AgentFile;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.connect.ConnectClient;
import io.tailrace.pipeline.connect.ConnectorInfo;
import io.tailrace.pipeline.connect.ScyllaSource;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.registry.RegistrySettings;
import io.tailrace.support.errors.TailraceException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.AuthorizationException;
import org.jspecify.annotations.Nullable;

/** {@code tailrace doctor}: runs every check that it can, whichever servers are down. It changes nothing. */
public final class Doctor {
    private final AgentFile file;
    private final PipelineSettings settings;
    private final List<Check> checks = new ArrayList<>();
    private Set<String> topics = Set.of();
    private @Nullable Status status;

    private Doctor(AgentFile file) {
        this.file = file;
        this.settings = file.pipeline();
    }

    public static Diagnosis examine(AgentFile file) {
        Doctor doctor = new Doctor(file);
        doctor.check("node", doctor::node);
        doctor.check("topics", doctor::kafka);
        doctor.check("registry", doctor::registry);
        doctor.checkStatus("agents", StatusChecks::agents);
        doctor.check("cassandra", found -> CassandraChecks.run(file, doctor.status, found));
        doctor.checkStatus("tables", StatusChecks::tables);
        doctor.checkStatus("reconciler", StatusChecks::reconciler);
        doctor.checkStatus("sinks", StatusChecks::sinks);
        doctor.check("connect", doctor::connect);
        return Diagnosis.of(doctor.checks);
    }

    private void check(String name, Consumer<List<Finding>> body) {
        List<Finding> found = new ArrayList<>();
        try {
            body.accept(found);
        } catch (TailraceException e) {
            found.add(Finding.error(String.valueOf(e.getMessage())));
        }
        checks.add(Check.of(name, found));
    }

    private void checkStatus(String name, Function<Status, List<Finding>> rules) {
        Finding skipped = Finding.skipped("It needs the pipeline's topics.", "See the check of the topics.");
        checks.add(Check.of(name, status == null ? List.of(skipped) : rules.apply(status)));
    }

    private void node(List<Finding> found) {
        if (file.isForNode()) {
            file.problemsOnNode().forEach(problem -> found.add(Finding.error(problem)));
        } else {
            found.add(Finding.skipped(
                    "These are not an agent's settings.",
                    "To try a node's files and logins, run this there, with its agent's file and as its user."));
        }
    }

    private void kafka(List<Finding> found) {
        try (KafkaView kafka = new KafkaView(settings)) {
            topics = kafka.topics().keySet();
            try {
                status = StatusReader.read(kafka);
            } catch (TailraceException e) {
                // A service's own ACLs do not reach that far, and need not.
                if (!(e.getCause() instanceof AuthorizationException)) {
                    throw e;
                }
                found.add(Finding.skipped(
                        "This client may not read the whole pipeline ("
                                + e.getCause().getMessage() + ").",
                        "For the checks that are left out, use a viewer's ACLs: see docs/guides/security.md."));
            } finally {
                TopicChecks.run(kafka, status == null ? List.of() : status.strayTopics(), file.isForNode(), found);
            }
        }
    }

    private void registry(List<Finding> found) {
        settings.registry().check();
        TopicNames names = new TopicNames(settings.topicPrefix()).among(topics);
        List<String> unknown = Stream.ofNullable(status)
                .flatMap(known -> known.tables().stream())
                .map(table -> table.name().split("\\.", 2))
                .map(name -> names.changes(new TableName(name[0], name[1])))
                .filter(topics::contains)
                .filter(topic -> settings.registry().versions(topic + "-value").isEmpty())
                .toList();
        if (!unknown.isEmpty()) {
            found.add(Finding.error(
                    "The registry has no schema for " + StatusChecks.some(unknown) + ".",
                    "Give every service and sink the same " + RegistrySettings.URL
                            + ". If the registry has lost its data, restore it: events cannot be read without it."));
        }
    }

    private void connect(List<Finding> found) {
        ConnectClient connect = ConnectClient.of(settings).orElse(null);
        if (connect == null) {
            found.add(Finding.skipped(
                    "No Connect worker is configured.",
                    "Set " + ConnectClient.URL + " to check the plugins and connectors."));
        } else {
            List<ConnectorInfo> connectors = connect.connectors();
            found.addAll(new ConnectChecks(settings.topicPrefix(), topics).run(connect.plugins(), connectors));
            connectors.stream()
                    .filter(connector -> ScyllaSource.is(connector, settings.topicPrefix()))
                    .forEach(source -> found.addAll(ScyllaChecks.connector(connect, source)));
        }
    }
}
