package io.tailrace.agent.secret;

import io.tailrace.agent.disk.StateFile;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.pipeline.control.KeyShare;
import io.tailrace.support.clocks.Interval;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings all agents to one {@link DigestSecret}, with no setting and no leader. Each starts with one of its own, and announces its
 * id. The oldest wins: whoever holds it seals it for every node of the ring that announces a younger one.
 */
public final class SecretExchange {
    private static final Logger LOG = LoggerFactory.getLogger(SecretExchange.class);

    /** The holder of an older secret answers within seconds, unless it is gone. */
    private static final Duration HANDOVER_WAIT = Duration.ofSeconds(10);

    private final Path folder;
    private final StateFile file;
    private final InstantSource clock;
    private final SecretSealer sealer = new SecretSealer();
    private volatile DigestSecret secret;
    private boolean stored;
    private long waitingSince;

    public SecretExchange(Path stateDir, InstantSource clock) {
        this.folder = stateDir.resolve("secret");
        this.file = new StateFile(folder.resolve("secret.json"), "the other agents then hand it over again");
        this.clock = clock;
        this.secret = DigestSecret.make(clock.millis());
        file.read(json -> {
            byte[] bytes = HexFormat.of().parseHex(json.required("secret").asText());
            secret = new DigestSecret(
                    ByteString.wrap(bytes), json.required("made_at_ms").asLong());
            stored = true;
        });
    }

    /** Any thread may ask. */
    public DigestSecret get() {
        return secret;
    }

    /** Whether an older secret is likely to arrive in a moment, and make a snapshot under this one useless. */
    public boolean isAboutToChange() {
        return waitingSince != 0 && !Interval.hasElapsed(HANDOVER_WAIT, waitingSince, clock.millis());
    }

    /** Takes an older secret if one is sealed for this node, and returns what the node has to say. */
    public KeyShare exchange(UUID self, Collection<KeyShare> shares, Set<UUID> peers) throws IOException {
        String id = secret.id();
        List<KeyShare> others = shares.stream()
                .filter(share ->
                        peers.contains(share.node()) && !share.secretId().equals(id))
                .toList();
        for (KeyShare other : others) {
            ByteString sealed = other.sealed().get(self);
            if (sealed != null && isOlder(other)) {
                sealer.open(sealed, other.publicKey())
                        .filter(bytes -> bytes.size() == DigestSecret.BYTES)
                        .ifPresent(bytes -> adopt(bytes, other));
            }
        }
        store();
        Map<UUID, ByteString> sealed = new HashMap<>();
        for (KeyShare other : others) {
            if (!isOlder(other) && !other.secretId().equals(secret.id())) {
                sealer.seal(secret.bytes(), other.publicKey()).ifPresent(bytes -> sealed.put(other.node(), bytes));
            }
        }
        if (others.stream().noneMatch(this::isOlder)) {
            waitingSince = 0;
        } else if (waitingSince == 0) {
            waitingSince = clock.millis();
        }
        return new KeyShare(self, sealer.publicKey(), secret.id(), secret.madeAt(), sealed);
    }

    private boolean isOlder(KeyShare other) {
        int order = other.secretId().compareTo(secret.id());
        return order != 0 && (other.madeAt() == secret.madeAt() ? order < 0 : other.madeAt() < secret.madeAt());
    }

    private void adopt(ByteString bytes, KeyShare from) {
        secret = new DigestSecret(bytes, from.madeAt());
        stored = false;
        LOG.info("Node {} has handed over the agents' secret, for the keys of excluded collections", from.node());
    }

    private void store() throws IOException {
        if (!stored) {
            Files.createDirectories(
                    folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            file.write(json -> json.put("secret", secret.bytes().hex()).put("made_at_ms", secret.madeAt()));
            stored = true;
        }
    }
}
