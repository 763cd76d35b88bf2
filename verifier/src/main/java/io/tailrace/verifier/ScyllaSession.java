package io.tailrace.verifier;

import com.datastax.oss.driver.api.core.CqlSession;
import io.tailrace.admin.kafka.PipelineClient;
import io.tailrace.apply.connectors.SecretFolder;
import io.tailrace.cql.ClusterSessions;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.connect.ConnectClient;
import io.tailrace.pipeline.connect.ScyllaSource;
import io.tailrace.pipeline.control.Heartbeat;
import java.net.InetSocketAddress;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigTransformer;

/** Reaches ScyllaDB as the pipeline's source connector does, since no agent reports an address there. */
final class ScyllaSession {
    private static final int CQL_PORT = 9042;

    private ScyllaSession() {}

    /** Empty if an agent has been heard last, or Connect is not known to have such a source. */
    static Optional<CqlSession> open(PipelineClient pipeline) {
        PipelineSettings settings = pipeline.settings();
        return pipeline.control().heartbeats().values().stream()
                .max(Comparator.comparingLong(Heartbeat::sentAt))
                .filter(beat -> beat.facts() == null)
                .flatMap(beat -> ConnectClient.of(settings))
                .flatMap(connect -> connect.connectors().stream()
                        .filter(connector -> ScyllaSource.is(connector, settings.topicPrefix()))
                        .findFirst())
                .map(source -> open(settings, withStoredSecrets(source.config(), settings)));
    }

    private static Map<String, String> withStoredSecrets(Map<String, String> config, PipelineSettings settings) {
        return SecretFolder.of(settings)
                .filter(folder -> config.values().stream().anyMatch(folder::isReferredToBy))
                .map(folder -> folder.fill(config))
                .orElse(config);
    }

    private static CqlSession open(PipelineSettings settings, Map<String, String> source) {
        List<InetSocketAddress> nodes = Stream.of(
                        text(source, ScyllaSource.NODES).split(",", -1))
                .map(String::strip)
                .map(node -> settings.address(
                        PipelineSettings.CASSANDRA_NODES,
                        node.matches(".*:\\d+") ? node : node + ":" + CQL_PORT,
                        "is not set, and the source's nodes are not known here. Give the host:port of a few."))
                .toList();
        if (settings.driverConfig() != null) {
            return ClusterSessions.connect(nodes, settings.driverConfig());
        }
        String user = text(source, ScyllaSource.USER);
        String password = text(source, ScyllaSource.SECRET);
        // The stores of TLS are files of the worker's, and a login that is meant for TLS must not go without it.
        if (!text(source, ScyllaSource.TLS).matches("(?i)(false)?")
                || ConfigTransformer.DEFAULT_PATTERN.matcher(user + password).find()) {
            throw settings.problem(
                    PipelineSettings.DRIVER_CONFIG,
                    "is not set, and only the worker has the source's TLS or login. Give them in such a file.");
        }
        return user.isEmpty() ? ClusterSessions.connect(nodes, null) : ClusterSessions.connect(nodes, user, password);
    }

    private static String text(Map<String, String> source, String setting) {
        return source.getOrDefault(setting, "").strip();
    }
}
