package io.tailrace.agent.secret;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Cell;
import io.tailrace.core.merge.Change;
import io.tailrace.core.merge.Deletion;
import io.tailrace.core.merge.Elements;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.merge.Row;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.CqlType;
import io.tailrace.core.types.NativeType;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.control.KeyShare;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecretExchangeTest {
    private static final Set<UUID> RING = Set.of(id(0), id(1), id(2));
    private static final CqlType TAGS = new CqlType.SetOf(NativeType.TEXT, false);
    private static final TableDefinition TABLE = new TableDefinition(
            new TableName("k", "t"),
            id(9),
            List.of(
                    new Column("k", NativeType.INT, Column.Kind.PARTITION_KEY, 0, false, 1),
                    new Column("tags", TAGS, Column.Kind.REGULAR, -1, false, 1)),
            List.of(),
            Set.of("tags"),
            10,
            1);

    private final Map<UUID, KeyShare> control = new HashMap<>();
    private final StringBuilder published = new StringBuilder();

    @TempDir
    Path dir;

    private static UUID id(int node) {
        return new UUID(0, node);
    }

    private SecretExchange start(int node, long now) {
        return new SecretExchange(dir.resolve("node-" + node), InstantSource.fixed(Instant.ofEpochMilli(now)));
    }

    private void exchange(int node, SecretExchange agent) throws IOException {
        KeyShare share = agent.exchange(id(node), control.values(), RING);
        published.append(new String(share.value(), UTF_8));
        control.put(id(node), (KeyShare)
                ControlRecord.parse(share.key().getBytes(UTF_8), share.value()).orElseThrow());
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void agentsThatRestartAtRandomEndWithOneSecretThatWasNeverPublished(long seed) throws IOException {
        Random random = new Random(seed);
        List<SecretExchange> agents = new ArrayList<>(List.of(start(0, 2), start(1, 1), start(2, 1)));
        for (int step = 0; step < 15; step++) {
            int node = step < 6 ? random.nextInt(3) : step % 3;
            if (step < 6 && random.nextBoolean()) {
                agents.set(node, start(node, 1));
            }
            exchange(node, agents.get(node));
        }

        DigestSecret agreed = agents.get(0).get();
        assertThat(agents).extracting(SecretExchange::get).containsOnly(agreed);
        assertThat(start(2, 99).get()).isEqualTo(agreed);
        assertThat(published).doesNotContain(agreed.bytes().hex());
    }

    @Test
    void aNewNodeWaitsForTheSecretAndAStrangerGetsNone() throws IOException {
        SecretExchange old = start(0, 1);
        SecretExchange joiner = start(1, 2);
        exchange(0, old);
        exchange(1, joiner);
        exchange(7, start(7, 3));
        assertThat(joiner.isAboutToChange()).isTrue();

        exchange(0, old);
        exchange(1, joiner);

        assertThat(control.get(id(0)).sealed()).containsOnlyKeys(id(1));
        assertThat(joiner.get()).isEqualTo(old.get());
        assertThat(joiner.isAboutToChange()).isFalse();
    }

    @Test
    void aRemovalFindsItsElementOnlyInItsOwnRowAndUnderTheSameSecret() {
        DigestSecret secret = DigestSecret.make(1);
        Cell added = Cell.live(1, ByteString.EMPTY);
        Cell removed = Cell.tombstone(2, 2);
        Change write = secret.conceal(TABLE, tag(1, added));

        assertThat(secret.conceal(TABLE, write)).isEqualTo(write);
        assertThat(survives(write, secret.conceal(TABLE, tag(1, removed)))).isFalse();
        assertThat(survives(write, secret.conceal(TABLE, tag(2, removed)))).isTrue();
        assertThat(survives(write, DigestSecret.make(1).conceal(TABLE, tag(1, removed))))
                .isTrue();
    }

    private static boolean survives(Change write, Change removal) {
        return ((Change.RowChange) write)
                .row()
                .merge(((Change.RowChange) removal).row())
                .isLive(column -> true, 0);
    }

    private static Change tag(int key, Cell cell) {
        Elements tags = Elements.of(TAGS, Deletion.NONE, List.of(new Elements.Element(ByteString.utf8("vip"), cell)));
        return new Change.RowChange(
                PartitionKey.of(List.of(ByteString.ofInt(key))),
                List.of(),
                new Row(null, Deletion.NONE, Map.of("tags", tags)),
                Row.EMPTY);
    }
}
