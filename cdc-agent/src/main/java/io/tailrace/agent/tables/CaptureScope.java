package io.tailrace.agent.tables;

import io.tailrace.agent.config.AgentSettings;
import io.tailrace.cql.NodeSession;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The nodes whose writes are captured: all, or those of one datacenter.  */
public final class CaptureScope {
    private static final String STRATEGY = "class";
    private static final Pattern REPLICAS = Pattern.compile("\\+?(\\d+)(?:/(\\d+))?");

    /** Empty for all. */
    private final String datacenter;

    private volatile Map<UUID, String> cluster = Map.of();

    CaptureScope(String datacenter) {
        this.datacenter = datacenter;
    }

    /** @throws SetupException if the node is in another datacenter */
    static CaptureScope of(AgentSettings settings, NodeSession node) {
        String wanted = settings.datacenter();
        String own = wanted.isEmpty() ? wanted : node.datacenter();
        if (!own.equals(wanted)) {
            throw settings.pipeline()
                    .problem(
                            AgentSettings.DATACENTER,
                            "is " + wanted + ", but this node is in " + own + ". Correct it, or run this node with"
                                    + " cdc_enabled: false and no agent.");
        }
        CaptureScope scope = new CaptureScope(wanted);
        scope.take(node.peers());
        return scope;
    }

    /** @param peers as {@link NodeSession#peers} gives them */
    public void take(Map<UUID, String> peers) {
        cluster = peers;
    }

    /** The other nodes that need an agent. One whose datacenter is not known yet may be among them. */
    public Set<UUID> peers() {
        return cluster.entrySet().stream()
                .filter(peer -> isInside(peer.getValue()))
                .map(Map.Entry::getKey)
                .collect(Collectors.toUnmodifiableSet());
    }

    /** In every datacenter. */
    public Set<UUID> allPeers() {
        return cluster.keySet();
    }

    private boolean isInside(String other) {
        return datacenter.isEmpty() || other.isEmpty() || other.equals(datacenter);
    }

    /** Why these nodes may lack rows of a keyspace, which a snapshot would then delete from the sinks; null if they hold all. */
    public @Nullable String obstacle(String keyspace, Map<String, String> replication) {
        String strategy = replication.getOrDefault(STRATEGY, "");
        boolean isWhole = datacenter.isEmpty()
                || strategy.endsWith("EverywhereStrategy")
                || (strategy.endsWith("NetworkTopologyStrategy") && replicas(replication, datacenter) > 0)
                || cluster.values().stream().allMatch(this::isInside);
        return isWhole
                ? null
                : "keyspace " + keyspace + " has no whole copy in datacenter " + datacenter + ". Remove "
                        + AgentSettings.DATACENTER + ", or give it one as docs/guides/datacenters.md says.";
    }

    /** Whether a change of a keyspace's replication takes rows away from one of these nodes. An empty option is that of no keyspace. */
    public boolean losesReplicas(Map<String, String> before, Map<String, String> after) {
        if (before.isEmpty() || after.isEmpty() || before.equals(after)) {
            return false;
        }
        return !Objects.equals(before.get(STRATEGY), after.get(STRATEGY))
                || before.keySet().stream()
                        .filter(place -> place.equals("replication_factor") || isInside(place))
                        .anyMatch(place -> replicas(after, place) < replicas(before, place));
    }

    /** The full ones: 3/1 is three replicas, of which one is transient. */
    private static long replicas(Map<String, String> replication, String place) {
        Matcher count = REPLICAS.matcher(replication.getOrDefault(place, ""));
        return !count.matches()
                ? 0
                : Long.parseLong(count.group(1)) - Long.parseLong(Objects.requireNonNullElse(count.group(2), "0"));
    }
}
