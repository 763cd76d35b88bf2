package io.tailrace.agent.secret;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.bytes.VarInts;
import io.tailrace.core.merge.Change;
import io.tailrace.core.merge.Elements;
import io.tailrace.core.merge.Row;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.SortKey;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.List;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * What the agents of a cluster know, and Kafka does not. The keys of an excluded collection leave as digests under it, which
 * all replicas compute alike, and against which nobody else can test a guess.
 */
public record DigestSecret(ByteString bytes, long madeAt) {
    private static final String HMAC = "HmacSHA256";
    static final int BYTES = 32;
    private static final int DIGEST_BYTES = 16;
    private static final SecureRandom RANDOM = new SecureRandom();

    public DigestSecret {
        if (bytes.size() != BYTES) {
            throw new IllegalArgumentException("a secret has " + BYTES + " bytes");
        }
    }

    static DigestSecret make(long now) {
        byte[] bytes = new byte[BYTES];
        RANDOM.nextBytes(bytes);
        return new DigestSecret(ByteString.wrap(bytes), now);
    }

    /** A name that may be published. */
    public String id() {
        return digest(mac(bytes.array()), ByteString.EMPTY).hex();
    }

    /** The change without the values of excluded columns. Doing it twice changes nothing more. */
    public Change conceal(TableDefinition table, Change change) {
        if (table.excluded().isEmpty() || !(change instanceof Change.RowChange write)) {
            return change;
        }
        return new Change.RowChange(
                write.key(),
                write.clustering(),
                conceal(table, write.key().raw(), write.clustering(), write.row()),
                conceal(table, write.key().raw(), null, write.statics()));
    }

    /** Each row's column has digests of its own, so that a known element in one tells nothing of another. */
    private Row conceal(TableDefinition table, ByteString key, @Nullable List<ByteString> clustering, Row row) {
        return row.mapColumns((column, data) -> {
            if (!table.excluded().contains(column)) {
                return data;
            }
            if (!(data instanceof Elements elements)) {
                return data.conceal();
            }
            ByteSink place = new ByteSink();
            VarInts.writeBytes(place, ByteString.utf8(table.id() + column));
            VarInts.writeBytes(place, key);
            VarInts.writeBytes(
                    place,
                    SortKey.ofClustering(
                            table.columns(Column.Kind.CLUSTERING), clustering == null ? List.of() : clustering));
            byte[] prefix = place.toArray();
            Mac mac = mac(bytes.array());
            return elements.conceal(element -> {
                mac.update(prefix);
                return digest(mac, element);
            });
        });
    }

    private static ByteString digest(Mac mac, ByteString input) {
        return ByteString.wrap(Arrays.copyOf(mac.doFinal(input.array()), DIGEST_BYTES));
    }

    static Mac mac(byte[] key) {
        try {
            Mac mac = Mac.getInstance(HMAC);
            mac.init(new SecretKeySpec(key, HMAC));
            return mac;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every Java platform has " + HMAC, e);
        }
    }

    @Override
    public String toString() {
        return "the secret " + id();
    }
}
