package io.tailrace.cql;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DriverException;
import com.datastax.oss.driver.api.core.DriverTimeoutException;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.loadbalancing.NodeDistance;
import com.datastax.oss.driver.api.core.servererrors.UnauthorizedException;
import com.datastax.oss.driver.api.core.type.codec.TypeCodec;
import com.datastax.oss.driver.api.core.type.codec.TypeCodecs;
import io.tailrace.core.tables.TableName;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.errors.UnavailableException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Queries to one node and no other, since each node has its own view of the schema. It connects on first use, and
 * again after any failure. Methods throw {@link UnavailableException}. Not for use by several threads.
 */
public final class NodeSession implements AutoCloseable {
    /** The node's identity, a value that changes with its schema, and its tables' truncations by id. */
    public record Status(String cluster, UUID hostId, UUID schemaVersion, Map<UUID, Truncation> truncations) {}

    /** The driver would work this out by reflection, for every few entries of the log. */
    private static final TypeCodec<Map<UUID, ByteBuffer>> TRUNCATIONS =
            TypeCodecs.mapOf(TypeCodecs.UUID, TypeCodecs.BLOB);

    /** For a connection or a query, even if the driver's file switches its own timeouts off. */
    private static final Duration LIMIT = Duration.ofMinutes(1);

    private final InetSocketAddress address;
    private final Duration limit;
    private final DriverSettings settings;
    private @Nullable CqlSession session;
    private @Nullable Boolean cdcDisabled;

    /** The optional file is in the driver's own format, for authentication and TLS. */
    public NodeSession(InetSocketAddress address, @Nullable Path driverConfig) {
        this(address, driverConfig, LIMIT);
    }

    NodeSession(InetSocketAddress address, @Nullable Path driverConfig, Duration limit) {
        this.address = address;
        this.limit = limit;
        this.settings = new DriverSettings(driverConfig);
    }

    public Status status() {
        for (Row local : query(
                "SELECT host_id, schema_version, cluster_name, truncated_at FROM system.local WHERE key = 'local'")) {
            UUID hostId = local.getUuid(0);
            UUID schemaVersion = local.getUuid(1);
            if (hostId != null && schemaVersion != null) {
                Map<UUID, Truncation> truncations = new HashMap<>();
                Objects.requireNonNull(local.get(3, TRUNCATIONS))
                        .forEach((table, value) -> truncations.put(table, Truncation.parse(value)));
                return new Status(String.valueOf(local.getString(2)), hostId, schemaVersion, truncations);
            }
        }
        throw stillStarting();
    }

    public String datacenter() {
        return query("SELECT data_center FROM system.local WHERE key = 'local'").stream()
                .map(local -> local.getString(0))
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow(this::stillStarting);
    }

    private UnavailableException stillStarting() {
        return new UnavailableException(this + " has not finished starting. Wait for it.");
    }

    /** The cluster's other nodes, up or down: the datacenter of each host id, which is empty until gossip has told it. */
    public Map<UUID, String> peers() {
        Map<UUID, String> peers = new HashMap<>();
        for (Row peer : query("SELECT host_id, data_center FROM system.peers_v2")) {
            UUID id = peer.getUuid(0);
            if (id != null) {
                peers.put(id, Objects.requireNonNullElse(peer.getString(1), ""));
            }
        }
        return peers;
    }

    /** Where the other nodes serve CQL, by datacenter. */
    public Map<String, Map<UUID, InetSocketAddress>> peerAddresses() {
        Map<String, Map<UUID, InetSocketAddress>> addresses = new TreeMap<>();
        for (Row peer : query("SELECT host_id, data_center, native_address, native_port FROM system.peers_v2")) {
            if (IntStream.range(0, peer.size()).noneMatch(peer::isNull)) {
                addresses
                        .computeIfAbsent(String.valueOf(peer.getString(1)), name -> new TreeMap<>())
                        .put(
                                Objects.requireNonNull(peer.getUuid(0)),
                                new InetSocketAddress(peer.getInetAddress(2), peer.getInt(3)));
            }
        }
        return addresses;
    }

    /** Whether the running node says that CDC is off. False if this user may not ask. It is asked once for each connection. */
    public boolean isCdcDisabled() {
        if (cdcDisabled == null) {
            cdcDisabled = "false".equals(settings(List.of("cdc_enabled")).get("cdc_enabled"));
        }
        return cdcDisabled;
    }

    /** The values that the node runs with, of those settings that it has. Empty if this user may not ask. */
    public Map<String, String> settings(List<String> names) {
        return queryIfPermitted("SELECT name, value FROM system_views.settings WHERE name IN " + literals(names))
                .stream()
                .flatMap(List::stream)
                .filter(row -> !row.isNull(1))
                .collect(Collectors.toMap(
                        row -> String.valueOf(row.getString(0)), row -> String.valueOf(row.getString(1))));
    }

    /**
     * By how many partitions the inputs of a table's compactions outnumbered their outputs, leaving aside what they purged.
     * The node remembers a week. Empty if this user may not ask.
     */
    public Optional<Long> partitionsMerged(TableName table, long afterMillis, long untilMillis) {
        return queryIfPermitted("SELECT rows_merged FROM system.compaction_history WHERE keyspace_name = "
                        + TypeCodecs.TEXT.format(table.keyspace()) + " AND columnfamily_name = "
                        + TypeCodecs.TEXT.format(table.table())
                        + " AND compacted_at > " + afterMillis + " AND compacted_at <= " + untilMillis
                        + " ALLOW FILTERING")
                .map(compactions -> compactions.stream()
                        .flatMap(row ->
                                Objects.requireNonNull(row.getMap(0, Integer.class, Long.class)).entrySet().stream())
                        .mapToLong(copies -> (copies.getKey() - 1) * copies.getValue())
                        .sum());
    }

    /** The list for an {@code IN}. */
    static String literals(Collection<String> texts) {
        return texts.stream().map(TypeCodecs.TEXT::format).collect(Collectors.joining(", ", "(", ")"));
    }

    /** Every table and view of every keyspace. */
    public List<NodeTable> tables() {
        List<NodeTable> tables = SchemaRows.readSettled(this::query, true);
        // A node that resets its schema has none for a moment, which must not pass for the DROP of every table.
        if (tables.stream()
                .noneMatch(table -> table.definition().name().keyspace().equals("system_auth"))) {
            throw new UnavailableException(this + " has no schema at the moment. Wait for it.");
        }
        return tables;
    }

    private Optional<List<Row>> queryIfPermitted(String cql) {
        try {
            return Optional.of(query(cql));
        } catch (UnavailableException e) {
            if (e.getCause() instanceof UnauthorizedException) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private List<Row> query(String cql) {
        try {
            if (session == null) {
                session = connect();
            }
            return await(Pages.all(session.executeAsync(cql)));
        } catch (DriverException e) {
            close();
            throw new UnavailableException(explain(e), e);
        }
    }

    private CqlSession connect() {
        try {
            CompletionStage<CqlSession> opening = CqlSession.builder()
                    .withConfigLoader(settings.loader())
                    .addContactPoint(address)
                    .withNodeDistanceEvaluator((node, datacenter) ->
                            address.equals(node.getEndPoint().resolve()) ? NodeDistance.LOCAL : NodeDistance.IGNORED)
                    .withApplicationName("tailrace")
                    .buildAsync();
            try {
                return await(opening);
            } catch (DriverTimeoutException e) {
                opening.thenAccept(CqlSession::forceCloseAsync);
                throw e;
            }
        } catch (IllegalArgumentException | IllegalStateException e) {
            throw new SetupException(
                    "The driver refuses its configuration (" + e.getMessage()
                            + "). Check cassandra.driver.config.file.",
                    e);
        }
    }

    /** The driver's own blocking calls ignore interrupts. This one throws as they would, and at the limit or an interrupt. */
    private <T> T await(CompletionStage<T> answer) {
        try {
            return answer.toCompletableFuture().get(limit.toNanos(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
        } catch (TimeoutException e) {
            throw new DriverTimeoutException("No answer before the deadline");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new DriverTimeoutException("Interrupted");
        }
    }

    private String explain(DriverException failure) {
        if (failure instanceof UnauthorizedException) {
            return this + " refuses a query (" + failure.getMessage() + "). Grant that permission.";
        }
        return this
                + LoginErrors.of(failure)
                        .orElse(
                                " does not answer. Start it, or check its address, and TLS in cassandra.driver.config.file.");
    }

    @Override
    public void close() {
        cdcDisabled = null;
        if (session != null) {
            session.forceCloseAsync();
            session = null;
        }
    }

    /** As host:port. */
    public String address() {
        return address.getHostString() + ":" + address.getPort();
    }

    @Override
    public String toString() {
        return "Cassandra at " + address();
    }
}
