package io.tailrace.cql;

import com.datastax.oss.driver.api.core.AllNodesFailedException;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.CqlSessionBuilder;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.errors.UnavailableException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sessions whose queries any node of one datacenter may coordinate. */
public final class ClusterSessions {
    private ClusterSessions() {}

    /**
     * @param nodes a few nodes of that datacenter
     * @param driverConfig in the driver's own format, for authentication and TLS
     */
    public static CqlSession connect(List<InetSocketAddress> nodes, @Nullable Path driverConfig) {
        return connect(CqlSession.builder(), nodes, driverConfig);
    }

    /** With a login, and without TLS. */
    public static CqlSession connect(List<InetSocketAddress> nodes, String user, String password) {
        return connect(CqlSession.builder().withAuthCredentials(user, password), nodes, null);
    }

    private static CqlSession connect(
            CqlSessionBuilder builder, List<InetSocketAddress> nodes, @Nullable Path driverConfig) {
        try {
            return builder.withConfigLoader(new DriverSettings(driverConfig).loader())
                    .addContactPoints(nodes)
                    .withApplicationName("tailrace")
                    .build();
        } catch (AllNodesFailedException e) {
            throw new UnavailableException(
                    LoginErrors.of(e)
                            .map("Cassandra"::concat)
                            .orElse(
                                    "No node of cassandra.nodes answers. Start one, or check their addresses, and TLS in cassandra.driver.config.file."),
                    e);
        } catch (IllegalArgumentException | IllegalStateException e) {
            throw new SetupException(
                    "The driver refuses its configuration (" + e.getMessage()
                            + "). Check cassandra.driver.config.file, and that cassandra.nodes are of one datacenter.",
                    e);
        }
    }
}
