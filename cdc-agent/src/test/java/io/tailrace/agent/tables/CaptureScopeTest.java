package io.tailrace.agent.tables;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CaptureScopeTest {
    private static final UUID NEAR = new UUID(0, 1);
    private static final UUID FAR = new UUID(0, 2);
    private static final UUID UNTOLD = new UUID(0, 3);
    private static final Map<String, String> SIMPLE =
            Map.of("class", "org.apache.cassandra.locator.SimpleStrategy", "replication_factor", "3");

    private static CaptureScope scope(String datacenter, Map<UUID, String> peers) {
        CaptureScope scope = new CaptureScope(datacenter);
        scope.take(peers);
        return scope;
    }

    @Test
    void onlyNodesThatAreKnownToBeElsewhereNeedNoAgent() {
        Map<UUID, String> peers = Map.of(NEAR, "west", FAR, "east", UNTOLD, "");

        assertThat(scope("west", peers).peers()).containsExactlyInAnyOrder(NEAR, UNTOLD);
        assertThat(scope("", peers).peers()).containsExactlyInAnyOrder(NEAR, FAR, UNTOLD);
    }

    @ParameterizedTest
    @CsvSource({"west, 3, true", "west, 10, true", "west, 3/1, true", "west, 0, false", "east, 3, false"})
    void aKeyspaceNeedsReplicasInTheDatacenter(String where, String replicas, boolean isWhole) {
        String obstacle = scope("west", Map.of(FAR, "east"))
                .obstacle(
                        "ks", Map.of("class", "org.apache.cassandra.locator.NetworkTopologyStrategy", where, replicas));

        assertThat(obstacle == null).isEqualTo(isWhole);
    }

    @Test
    void simpleStrategyIsWholeOnlyWhereNoNodeIsLeftOut() {
        assertThat(scope("west", Map.of(FAR, "east")).obstacle("ks", SIMPLE))
                .contains("no whole copy in datacenter west");
        assertThat(scope("west", Map.of(NEAR, "west")).obstacle("ks", SIMPLE)).isNull();
        assertThat(scope("", Map.of(FAR, "east")).obstacle("ks", SIMPLE)).isNull();
    }

    @ParameterizedTest
    @CsvSource({
        "west, west, 2, true",
        "west, west, 4, false",
        "west, east, 0, false",
        "'', east, 0, true",
        "'', north, 3, false"
    })
    void onlyFewerReplicasInACapturedDatacenterAreALoss(
            String captured, String where, String replicas, boolean isLoss) {
        Map<String, String> before = Map.of("class", "NetworkTopologyStrategy", "west", "3", "east", "3");
        Map<String, String> after = new HashMap<>(before);
        after.put(where, replicas);

        assertThat(scope(captured, Map.of()).losesReplicas(before, after)).isEqualTo(isLoss);
    }

    @Test
    void anotherStrategyMovesReplicasAndANewOrDroppedKeyspaceDoesNot() {
        CaptureScope scope = scope("west", Map.of());

        assertThat(scope.losesReplicas(SIMPLE, Map.of("class", "NetworkTopologyStrategy", "west", "3")))
                .isTrue();
        assertThat(scope.losesReplicas(Map.of(), SIMPLE)).isFalse();
        assertThat(scope.losesReplicas(SIMPLE, Map.of())).isFalse();
    }
}
