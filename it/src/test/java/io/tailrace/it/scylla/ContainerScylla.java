package io.tailrace.it.scylla;

import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import com.datastax.oss.driver.api.core.config.DriverConfigLoader;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;

/** One node of ScyllaDB itself, in Docker. */
public final class ContainerScylla extends Database {
    private static final int PORT = 9042;
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    private final GenericContainer<?> container =
            new GenericContainer<>(System.getProperty("scylla.image", "scylladb/scylla:2025.4"));
    private final CqlSession session;
    private int tablets = 32;

    public ContainerScylla() {
        container
                .withCommand(
                        "--smp 2 --memory 1G --developer-mode 1 --overprovisioned 1 --tablet-load-stats-refresh-interval-in-seconds 1")
                .withExposedPorts(PORT)
                .waitingFor(
                        Wait.forLogMessage(".*initialization completed.*", 1).withStartupTimeout(PATIENCE))
                .start();
        session = CqlSession.builder()
                .addContactPoint(new InetSocketAddress(container.getHost(), container.getMappedPort(PORT)))
                .withLocalDatacenter("datacenter1")
                .withConfigLoader(DriverConfigLoader.programmaticBuilder()
                        .withString(DefaultDriverOption.PROTOCOL_VERSION, "V4")
                        .withBoolean(DefaultDriverOption.METADATA_SCHEMA_ENABLED, false)
                        .withDuration(DefaultDriverOption.REQUEST_TIMEOUT, PATIENCE)
                        .build())
                .build();
        for (String keyspace : List.of(VNODES, TABLETS)) {
            changeSchema("CREATE KEYSPACE " + keyspace
                    + " WITH replication = {'class': 'NetworkTopologyStrategy', 'replication_factor': 1} AND tablets = {'enabled': "
                    + keyspace.equals(TABLETS) + "}");
            changeSchema("CREATE TYPE " + keyspace + "." + Tables.USER_TYPE + " (a int, b int, c int)");
        }
        awaitStart(
                "SELECT time FROM system_distributed.cdc_generation_timestamps WHERE key = 'timestamps'",
                Instant.EPOCH);
    }

    /** Looks at a file and a variable, and contacts nothing. */
    public static boolean hasDocker() {
        return System.getenv("DOCKER_HOST") != null || Files.exists(Path.of("/var/run/docker.sock"));
    }

    @Override
    public CqlSession session() {
        return session;
    }

    @Override
    public Map<String, String> settings() {
        return Map.of("scylla.cluster.ip.addresses", container.getHost() + ":" + container.getMappedPort(PORT));
    }

    @Override
    public void changeSchema(String cql) {
        session.execute(cql);
    }

    @Override
    public void setCdc(TableDefinition table, Map<String, String> options) {
        Map<String, String> all = new TreeMap<>(options == null ? Map.of() : options);
        all.put("enabled", String.valueOf(options != null));
        changeSchema("ALTER TABLE " + table.name() + " WITH cdc = " + Values.literal(all));
    }

    /** A new generation would take a second node, so only tablets change. */
    @Override
    public void switchStreams(TableName table) {
        if (table.keyspace().equals(TABLETS)) {
            Instant asked = Instant.now();
            tablets *= 2;
            changeSchema("ALTER TABLE " + table + " WITH tablets = {'min_tablet_count': " + tablets + "}");
            awaitStart(
                    "SELECT timestamp FROM system.cdc_timestamps WHERE keyspace_name = '" + TABLETS
                            + "' AND table_name = '" + table.table() + "'",
                    asked);
        }
    }

    private void awaitStart(String starts, Instant after) {
        await().atMost(PATIENCE)
                .ignoreExceptions()
                .until(() -> session.execute(starts).all().stream()
                        .map(row -> row.getInstant(0))
                        .anyMatch(start -> start.isAfter(after) && start.isBefore(Instant.now())));
    }

    /** The model only keeps count of the lists' elements. */
    @Override
    void log(LogModel model, Statement statement, long timestamp) {
        model.log(List.of(statement), timestamp);
    }

    @Override
    public void close() {
        session.close();
        container.stop();
    }
}
