package io.tailrace.sink.redis.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import redis.clients.jedis.Connection;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisAskDataException;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.exceptions.JedisRedirectionException;

/**
 * Pipelines commands to a server or a cluster, without being told which it is: a command goes to the first node until a
 * redirection names its slot's owner. Jedis's own cluster pipeline does not follow redirections.
 */
public final class RedisClient implements AutoCloseable {
    private static final int MAX_REDIRECTIONS = 5;

    /** @param asking whether the node is only taking the slot over, and must be told that it was named */
    private record Attempt(int index, HostAndPort node, boolean asking) {}

    private final WriteTimeout sockets;
    private final List<HostAndPort> seeds;
    /** The seeds and the owners that were last known, so that a cluster is found again when the seeds are gone. */
    private final List<HostAndPort> candidates;

    private final Map<Integer, HostAndPort> owners = new HashMap<>();
    private final Map<HostAndPort, Connection> connections = new HashMap<>();

    /** Does not connect yet. */
    public RedisClient(RedisSettings settings) {
        this(settings.client(), settings.servers().seeds());
    }

    public RedisClient(JedisClientConfig client, List<HostAndPort> seeds) {
        this.sockets = new WriteTimeout(client);
        this.seeds = seeds;
        candidates = new ArrayList<>(seeds);
    }

    /** Throws {@link JedisException} unless one of the seeds runs the command. */
    public void probe(Command command) {
        for (int left = seeds.size(); left > 0; left--) {
            try {
                run(List.of(command), (index, error) -> {
                    throw error;
                });
                return;
            } catch (JedisConnectionException e) {
                if (left == 1) {
                    throw e;
                }
                startOver();
            }
        }
    }

    /**
     * Returns once each command is answered. After a {@link JedisException}, call {@link #startOver}.
     *
     * @param failed takes the index of each command that was answered with an error
     */
    public void run(List<Command> commands, BiConsumer<Integer, JedisDataException> failed) {
        run(commands, failed, (index, reply) -> {});
    }

    /** @param answered takes the index and the reply of each command that succeeded */
    public void run(
            List<Command> commands,
            BiConsumer<Integer, JedisDataException> failed,
            BiConsumer<Integer, @Nullable Object> answered) {
        List<Attempt> attempts = new ArrayList<>();
        for (int i = 0; i < commands.size(); i++) {
            attempts.add(new Attempt(i, owners.getOrDefault(commands.get(i).slot(), candidates.get(0)), false));
        }
        for (int round = 0; !attempts.isEmpty(); round++) {
            List<Attempt> sent = attempts;
            List<Attempt> redirected = new ArrayList<>();
            for (Map.Entry<Attempt, JedisDataException> reply :
                    sockets.watch(() -> errorsOf(sent, commands, answered)).entrySet()) {
                if (reply.getValue() instanceof JedisRedirectionException redirection && round < MAX_REDIRECTIONS) {
                    redirected.add(follow(reply.getKey(), redirection));
                } else {
                    failed.accept(reply.getKey().index(), reply.getValue());
                }
            }
            attempts = redirected;
        }
    }

    /** Sends each command to the first node as soon as it is made. The replies may be errors, redirections among them. */
    public List<Object> stream(Stream<Command> commands) {
        return sockets.watch(() -> {
            int sent = 0;
            for (Iterator<Command> each = commands.iterator(); each.hasNext(); sent++) {
                send(connectionTo(candidates.get(0)), each.next());
            }
            return connectionTo(candidates.get(0)).getMany(sent);
        });
    }

    private static void send(Connection connection, Command command) {
        connection.sendCommand(command.name(), command.arguments().toArray(new String[0]));
    }

    private Map<Attempt, JedisDataException> errorsOf(
            List<Attempt> attempts, List<Command> commands, BiConsumer<Integer, @Nullable Object> answered) {
        for (Attempt attempt : attempts) {
            Connection connection = connectionTo(attempt.node());
            Command command = commands.get(attempt.index());
            if (attempt.asking()) {
                connection.sendCommand(Protocol.Command.ASKING);
            }
            send(connection, command);
        }
        Map<Attempt, JedisDataException> errors = new LinkedHashMap<>();
        for (Attempt attempt : attempts) {
            List<Object> replies = connectionTo(attempt.node()).getMany(attempt.asking() ? 2 : 1);
            for (Object reply : replies) {
                if (reply instanceof JedisDataException error) {
                    errors.putIfAbsent(attempt, error);
                }
            }
            if (!errors.containsKey(attempt)) {
                answered.accept(attempt.index(), replies.get(replies.size() - 1));
            }
        }
        return errors;
    }

    private Attempt follow(Attempt attempt, JedisRedirectionException redirection) {
        HostAndPort named = redirection.getTargetNode();
        // A node that does not know its peers' addresses leaves the host out.
        HostAndPort node =
                named.getHost().isEmpty() ? new HostAndPort(attempt.node().getHost(), named.getPort()) : named;
        boolean asking = redirection instanceof JedisAskDataException;
        if (!asking) {
            owners.put(redirection.getSlot(), node);
        }
        return new Attempt(attempt.index(), node, asking);
    }

    /** Only a cluster's node knows ASKING, so one server's user needs no right to CLUSTER. */
    public boolean isCluster() {
        Connection connection = connectionTo(candidates.get(0));
        connection.sendCommand(Protocol.Command.ASKING);
        try {
            connection.getOne();
            return true;
        } catch (JedisDataException e) {
            RedisFailure failure = new RedisFailure(e);
            if (failure.willPass() || failure.isLogin()) {
                throw e;
            }
            return false;
        }
    }

    /** The reply to each command. It throws the first error. */
    public List<@Nullable Object> ask(List<Command> commands) {
        List<@Nullable Object> replies = new ArrayList<>(Collections.nCopies(commands.size(), null));
        run(
                commands,
                (index, error) -> {
                    throw error;
                },
                replies::set);
        return replies;
    }

    /** A connection to each node that owns slots, or to the one server. They last until {@link #startOver}. */
    public List<Connection> primaries() {
        HostAndPort asked = candidates.get(0);
        Connection connection = connectionTo(asked);
        if (!isCluster()) {
            return List.of(connection);
        }
        connection.sendCommand(Protocol.Command.CLUSTER, "SLOTS");
        List<?> ranges = (List<?>) connection.getOne();
        return ranges.stream()
                .map(range -> (List<?>) ((List<?>) range).get(2))
                .map(owner -> new HostAndPort(
                        owner.get(0) instanceof byte[] host && host.length > 0
                                ? new String(host, UTF_8)
                                : asked.getHost(),
                        ((Long) owner.get(1)).intValue()))
                .distinct()
                .map(this::connectionTo)
                .toList();
    }

    private Connection connectionTo(HostAndPort node) {
        sockets.moved();
        return connections.computeIfAbsent(node, sockets::connect);
    }

    /** Forgets the connections and the slots, and turns to the next node. */
    public void startOver() {
        if (!owners.isEmpty()) {
            candidates.removeIf(node -> !seeds.contains(node) && !owners.containsValue(node));
            owners.values().stream()
                    .distinct()
                    .filter(node -> !candidates.contains(node))
                    .forEach(candidates::add);
        }
        Collections.rotate(candidates, -1);
        owners.clear();
        close();
    }

    @Override
    public void close() {
        for (Connection connection : connections.values()) {
            try {
                // Closing sends what is left in the buffer.
                sockets.watch(() -> {
                    connection.close();
                    return connection;
                });
            } catch (JedisException e) {
                LoggerFactory.getLogger(RedisClient.class).debug("{} did not close cleanly", connection);
            }
        }
        connections.clear();
    }
}
