package io.tailrace.agent;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.CqlSessionBuilder;
import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import com.datastax.oss.driver.api.core.config.DriverConfigLoader;
import io.tailrace.sandbox.Sandbox;
import io.tailrace.sandbox.layout.Endpoints;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;

/** The application's side of a test. */
public final class Cql {
    private Cql() {}

    public static CqlSession connect(Sandbox sandbox) {
        return builder(sandbox.endpoints().cassandra()).build();
    }

    public static CqlSessionBuilder builder(List<InetSocketAddress> nodes) {
        return CqlSession.builder()
                .addContactPoints(nodes)
                .withLocalDatacenter(Endpoints.DATACENTER)
                .withConfigLoader(DriverConfigLoader.programmaticBuilder()
                        .withDuration(DefaultDriverOption.REQUEST_TIMEOUT, Duration.ofSeconds(60))
                        .withBoolean(DefaultDriverOption.METADATA_SCHEMA_ENABLED, false)
                        .withInt(DefaultDriverOption.NETTY_IO_SHUTDOWN_QUIET_PERIOD, 0)
                        .withInt(DefaultDriverOption.NETTY_ADMIN_SHUTDOWN_QUIET_PERIOD, 0)
                        .build());
    }
}
