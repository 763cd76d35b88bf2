package io.tailrace.agent.jmx;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.management.openmbean.CompositeData;
import org.jspecify.annotations.Nullable;

/**
 * What a node tells over JMX and not over CQL.
 *
 * @param isJoining whether it is bootstrapping, as a new node or as a replacement
 * @param isTakingOverRanges whether data streams because the ring changes or the node is rebuilt; false if not asked
 * @param hostId null until it serves clients, and what follows is empty until then
 * @param down the peers that its gossip sees as down
 */
public record NodeState(
        boolean isJoining,
        boolean isTakingOverRanges,
        @Nullable UUID hostId,
        Set<UUID> down,
        List<Path> dataDirectories) {
    public static final NodeState UNKNOWN = new NodeState(false, false, null, Set.of(), List.of());

    private static final String STREAMS = "org.apache.cassandra.net:type=StreamManager";
    private static final Set<String> RING_STREAMS =
            Set.of("Bootstrap", "Rebuild", "Unbootstrap", "Restore replica count", "Relocation");

    static NodeState read(JmxConnection node, boolean withStreams) throws IOException {
        boolean isJoining = node.<Boolean>get("BootstrapMode");
        if (isJoining || !node.<Boolean>get("NativeTransportRunning")) {
            return new NodeState(
                    isJoining, isJoining || (withStreams && hasRingStreams(node)), null, Set.of(), List.of());
        }
        String hostId = node.get("LocalHostId");
        return new NodeState(
                false,
                withStreams && hasRingStreams(node),
                hostId == null ? null : UUID.fromString(hostId),
                down(node),
                dataDirectories(node));
    }

    static List<Path> dataDirectories(JmxConnection node) throws IOException {
        return Stream.of(node.<String[]>get("AllDataFileLocations"))
                .map(Path::of)
                .toList();
    }

    private static boolean hasRingStreams(JmxConnection node) throws IOException {
        return node.<Set<CompositeData>>get(STREAMS, "CurrentStreams").stream()
                .anyMatch(stream -> RING_STREAMS.contains(String.valueOf(stream.get("description"))));
    }

    /** A node whose gossip is off keeps its last opinion, which is worth nothing. */
    private static Set<UUID> down(JmxConnection node) throws IOException {
        List<String> unreachable = node.get("UnreachableNodesWithPort");
        if (unreachable.isEmpty() || !node.<Boolean>get("GossipRunning")) {
            return Set.of();
        }
        Map<String, String> ids = node.get("EndpointWithPortToHostId");
        return unreachable.stream()
                .map(ids::get)
                .filter(Objects::nonNull)
                .map(UUID::fromString)
                .collect(Collectors.toUnmodifiableSet());
    }
}
