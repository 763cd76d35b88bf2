package io.tailrace.scylla.cluster;

import com.datastax.oss.driver.api.core.AllNodesFailedException;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.CqlSessionBuilder;
import com.datastax.oss.driver.api.core.DriverException;
import com.datastax.oss.driver.api.core.auth.AuthenticationException;
import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import com.datastax.oss.driver.api.core.config.DriverConfigLoader;
import com.datastax.oss.driver.api.core.servererrors.UnauthorizedException;
import com.datastax.oss.driver.api.core.ssl.ProgrammaticSslEngineFactory;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.scylla.config.ScyllaSettings;
import io.tailrace.scylla.task.TableRefusedException;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.errors.TailraceException;
import io.tailrace.support.errors.UnavailableException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The driver's session, made on first use. Every request through it has a deadline. */
public final class ScyllaConnection implements AutoCloseable {
    /** The profile of statements whose answers come in one piece. */
    static final String UNPAGED = "unpaged";

    public static final Duration TIMEOUT = Duration.ofSeconds(15);

    private final ScyllaSettings settings;
    private volatile @Nullable CqlSession session;
    private volatile boolean closed;

    ScyllaConnection(ScyllaSettings settings) {
        this.settings = settings;
    }

    synchronized CqlSession session() {
        CqlSession connected = session;
        if (connected == null) {
            try {
                connected = builder().build();
            } catch (DriverException e) {
                throw explain(e);
            } catch (IllegalStateException e) {
                throw new SetupException(
                        "Set " + ScyllaSettings.DATACENTER + ", or list the nodes of one datacenter (" + e.getMessage()
                                + ").",
                        e);
            }
            if (!closed) {
                requireDatacenter(connected);
            }
            session = connected;
            if (closed) {
                close();
            }
        }
        return connected;
    }

    private void requireDatacenter(CqlSession connected) {
        PipelineSettings values = settings.values();
        List<String> known = connected.getMetadata().getNodes().values().stream()
                .map(node -> String.valueOf(node.getDatacenter()))
                .distinct()
                .sorted()
                .toList();
        if (values.has(ScyllaSettings.DATACENTER) && !known.contains(values.string(ScyllaSettings.DATACENTER))) {
            connected.forceCloseAsync();
            throw values.problem(
                    ScyllaSettings.DATACENTER, "must be one of the cluster's: " + String.join(", ", known) + ".");
        }
    }

    private CqlSessionBuilder builder() {
        PipelineSettings values = settings.values();
        ClassLoader plugin = ScyllaCluster.class.getClassLoader();
        CqlSessionBuilder builder = CqlSession.builder()
                .withClassLoader(plugin)
                .withApplicationName("tailrace")
                .addContactPoints(resolved())
                .withConfigLoader(DriverConfigLoader.programmaticBuilder(plugin)
                        // ScyllaDB speaks no later version.
                        .withString(DefaultDriverOption.PROTOCOL_VERSION, "V4")
                        .withString(DefaultDriverOption.LOAD_BALANCING_POLICY_CLASS, "DcInferringLoadBalancingPolicy")
                        .withString(DefaultDriverOption.TIMESTAMP_GENERATOR_CLASS, "ServerSideTimestampGenerator")
                        .withBoolean(DefaultDriverOption.REQUEST_DEFAULT_IDEMPOTENCE, true)
                        .withBoolean(DefaultDriverOption.REQUEST_LOG_WARNINGS, false)
                        .withBoolean(DefaultDriverOption.METADATA_SCHEMA_ENABLED, false)
                        .withBoolean(DefaultDriverOption.METADATA_TOKEN_MAP_ENABLED, false)
                        .withDuration(DefaultDriverOption.REQUEST_TIMEOUT, TIMEOUT)
                        .withDuration(DefaultDriverOption.CONNECTION_INIT_QUERY_TIMEOUT, TIMEOUT)
                        .withDuration(DefaultDriverOption.CONTROL_CONNECTION_TIMEOUT, TIMEOUT)
                        .withDuration(DefaultDriverOption.RECONNECTION_MAX_DELAY, Duration.ofSeconds(5))
                        .withBoolean(DefaultDriverOption.NETTY_DAEMON, true)
                        .withInt(DefaultDriverOption.NETTY_IO_SIZE, 2)
                        .withInt(DefaultDriverOption.NETTY_IO_SHUTDOWN_QUIET_PERIOD, 0)
                        .withInt(DefaultDriverOption.NETTY_ADMIN_SHUTDOWN_QUIET_PERIOD, 0)
                        .startProfile(UNPAGED)
                        .withInt(DefaultDriverOption.REQUEST_PAGE_SIZE, 0)
                        .endProfile()
                        .build());
        if (values.has(ScyllaSettings.DATACENTER)) {
            builder.withLocalDatacenter(values.string(ScyllaSettings.DATACENTER));
        }
        if (values.has(ScyllaSettings.USER)) {
            builder.withAuthCredentials(values.string(ScyllaSettings.USER), values.secret(ScyllaSettings.SECRET));
        }
        if (values.bool(ScyllaSettings.TLS)) {
            builder.withSslEngineFactory(
                    new ProgrammaticSslEngineFactory(settings.tls(), null, values.bool(ScyllaSettings.CHECK_HOST)));
        }
        return builder;
    }

    private List<InetSocketAddress> resolved() {
        List<InetSocketAddress> found = settings.addresses().stream()
                .map(address -> new InetSocketAddress(address.getHostString(), address.getPort()))
                .filter(address -> !address.isUnresolved())
                .toList();
        if (found.isEmpty()) {
            throw settings.values().problem(ScyllaSettings.ADDRESSES, "names no known host. Correct it.");
        }
        return found;
    }

    static TailraceException explain(DriverException failure) {
        if (failure instanceof UnauthorizedException) {
            return new TableRefusedException("ScyllaDB refuses a query (" + failure.getMessage()
                    + "). Grant that permission to " + ScyllaSettings.USER + ".");
        }
        if (failure instanceof AllNodesFailedException all) {
            List<Throwable> causes =
                    all.getAllErrors().values().stream().flatMap(List::stream).toList();
            if (causes.stream().anyMatch(AuthenticationException.class::isInstance)) {
                return new SetupException(
                        "ScyllaDB refuses the login. Check " + ScyllaSettings.USER + " and " + ScyllaSettings.SECRET
                                + ".",
                        failure);
            }
            return new UnavailableException(
                    "ScyllaDB is unavailable (" + (causes.isEmpty() ? all : causes.get(0)).getMessage()
                            + "). Start its nodes, or check " + ScyllaSettings.ADDRESSES
                            + " and the scylla.ssl.* settings.",
                    failure);
        }
        return new UnavailableException("A query to ScyllaDB failed: " + failure.getMessage(), failure);
    }

    /** It does not wait for a connection that is being made: that one closes itself. */
    @Override
    public void close() {
        closed = true;
        CqlSession connected = session;
        if (connected != null) {
            connected.forceCloseAsync();
        }
    }
}
