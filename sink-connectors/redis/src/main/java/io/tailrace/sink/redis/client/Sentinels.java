package io.tailrace.sink.redis.client;

import io.tailrace.support.clocks.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisException;

/**
 * Asks Redis Sentinel where the primary is. Jedis's own provider changes servers in silence, and a task must know, because the
 * new primary may lack its last writes. Thread-safe.
 */
final class Sentinels {
    private static final Logger LOG = LoggerFactory.getLogger(Sentinels.class);
    private static final Duration FRESH = Duration.ofSeconds(1);

    /** Asking sentinels that are all down can take seconds, in which nothing is written. */
    private static final Duration AFTER_SILENCE = Duration.ofSeconds(30);

    /** One server's time as the primary. A server that becomes the primary again has another number. */
    record Term(HostAndPort primary, int number) {}

    /** Its message ends a sentence about the server, and is safe to print. */
    static final class NoPrimaryException extends JedisConnectionException {
        private static final long serialVersionUID = 1L;

        NoPrimaryException(String message) {
            super(message);
        }
    }

    private final List<HostAndPort> nodes;
    private final String name;
    private final JedisClientConfig config;
    private Deadline fresh = Deadline.after(Duration.ZERO);
    private @Nullable Term term;

    Sentinels(List<HostAndPort> nodes, String name, JedisClientConfig config) {
        this.nodes = new ArrayList<>(nodes);
        this.name = name;
        this.config = config;
    }

    /** While no sentinel answers, it is the last that one named. Throws {@link NoPrimaryException} if none ever did. */
    synchronized Term term() {
        if (term != null && !fresh.hasPassed()) {
            return term;
        }
        try {
            HostAndPort primary = askInTurn();
            if (term == null || !term.primary().equals(primary)) {
                LOG.info("The primary {} is at {}", name, primary);
                term = new Term(primary, term == null ? 0 : term.number() + 1);
            }
            fresh = Deadline.after(FRESH);
        } catch (NoPrimaryException e) {
            if (term == null) {
                throw e;
            }
            LOG.warn("Staying with {}, since Sentinel {}", term.primary(), e.getMessage());
            fresh = Deadline.after(AFTER_SILENCE);
        }
        return term;
    }

    /** Has the next {@link #term} ask again. */
    synchronized void doubt() {
        fresh = Deadline.after(Duration.ZERO);
    }

    /** The one that answers stays first. */
    private HostAndPort askInTurn() {
        String problem = "";
        for (int left = nodes.size(); left > 0; left--) {
            try (Jedis sentinel = new Jedis(nodes.get(0), config)) {
                List<String> address = sentinel.sentinelGetMasterAddrByName(name);
                if (address != null && address.size() == 2) {
                    return new HostAndPort(address.get(0), Integer.parseInt(address.get(1)));
                }
                problem = "knows no " + name + ". Correct the name in " + RedisSettings.URL + ".";
            } catch (JedisException e) {
                RedisFailure failure = new RedisFailure(e);
                if (problem.isEmpty() || !failure.isTransient()) {
                    problem = failure.describeAtSentinel();
                }
            }
            Collections.rotate(nodes, -1);
        }
        throw new NoPrimaryException(problem);
    }
}
