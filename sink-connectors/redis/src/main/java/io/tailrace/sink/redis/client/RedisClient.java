package io.tailrace.sink.redis.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisAskDataException;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.exceptions.JedisRedirectionException;
import redis.clients.jedis.util.IOUtils;

/**
 * Pipelines commands to a server or a cluster, without being told which it is: a command goes to the first node until a
 * redirection names its slot's owner. Jedis's own cluster pipeline follows no redirection and has no timeout for writes,
 * and its map of slots needs CLUSTER SLOTS, which a user who only invalidates may not run.
 */
public final class RedisClient implements AutoCloseable {
    private static final int MAX_REDIRECTIONS = 5;
    private static final String FIRST_AND_LAST_CURSOR = "0";

    /** @param asking whether the node is only taking the slot over, and must be told that it was named */
    private record Attempt(int index, HostAndPort node, boolean asking) {}

    private final RedisSettings settings;
    private final WriteTimeout timeout;
    private final List<HostAndPort> seeds;

    /** The seeds and the owners that were last known, so that a cluster is found again when the seeds are gone. */
    private final List<HostAndPort> candidates;

    private final Map<Integer, HostAndPort> owners = new HashMap<>();
    private final Map<HostAndPort, Connection> connections = new HashMap<>();

    private final @Nullable Sentinels sentinels;

    /** As of this client's first command since it was made or reset. */
    private Sentinels.@Nullable Term term;

    /** Does not connect yet. */
    public RedisClient(RedisSettings settings) {
        this(settings, settings.client());
    }

    public RedisClient(RedisSettings settings, JedisClientConfig config) {
        this.settings = settings;
        timeout = new WriteTimeout(config);
        seeds = settings.urls().seeds();
        candidates = new ArrayList<>(seeds);
        sentinels = settings.sentinels();
    }

    /** Runs calls of this client. If they fail, it turns to the next node and throws {@link RedisFailure#toException}. */
    public <T> T call(String action, Supplier<T> calls) {
        try {
            requireSamePrimary();
            return calls.get();
        } catch (JedisException e) {
            reset();
            throw new RedisFailure(e).toException(action, settings);
        }
    }

    /**
     * Throws {@link JedisException} once after each failover. No connection need break, since the old primary may go on taking
     * writes that it will discard.
     */
    public void requireSamePrimary() {
        if (sentinels != null && term != null && !term.equals(sentinels.term())) {
            throw new Sentinels.NoPrimaryException("has failed over.");
        }
    }

    /** The node that gets a command whose slot has no known owner. */
    private HostAndPort first() {
        if (sentinels == null) {
            return candidates.get(0);
        }
        if (term == null) {
            term = sentinels.term();
        }
        return term.primary();
    }

    /** Throws {@link JedisException} unless one of the seeds, or the sentinels' primary, runs the command. */
    public void probe(Command command) {
        for (int left = sentinels == null ? seeds.size() : 1; left > 0; left--) {
            try {
                run(List.of(command));
                return;
            } catch (JedisConnectionException e) {
                if (left == 1) {
                    throw e;
                }
                reset();
            }
        }
    }

    /** The reply to each command. It throws the first error, but that of a key with another type is a reply. */
    public List<@Nullable Object> run(List<Command> commands) {
        List<@Nullable Object> replies = new ArrayList<>(Collections.nCopies(commands.size(), null));
        List<Attempt> attempts = IntStream.range(0, commands.size())
                .mapToObj(
                        i -> new Attempt(i, owners.getOrDefault(commands.get(i).slot(), first()), false))
                .toList();
        for (int round = 0; round <= MAX_REDIRECTIONS && !attempts.isEmpty(); round++) {
            List<Attempt> next = attempts;
            attempts = timeout.guard(() -> exchange(next, commands, replies));
        }
        for (Object reply : replies) {
            if (reply instanceof JedisDataException error && !new RedisFailure(error).isWrongType()) {
                throw error;
            }
        }
        return replies;
    }

    /** Returns the attempts that redirections ask for. */
    private List<Attempt> exchange(List<Attempt> attempts, List<Command> commands, List<@Nullable Object> replies) {
        for (Attempt attempt : attempts) {
            if (attempt.asking()) {
                connectionTo(attempt.node()).sendCommand(Protocol.Command.ASKING);
            }
            send(attempt.node(), commands.get(attempt.index()));
        }
        List<Attempt> redirected = new ArrayList<>();
        for (Attempt attempt : attempts) {
            List<Object> read = connectionTo(attempt.node()).getMany(attempt.asking() ? 2 : 1);
            Object reply = read.get(read.get(0) instanceof JedisDataException ? 0 : read.size() - 1);
            replies.set(attempt.index(), reply);
            if (reply instanceof JedisRedirectionException redirection) {
                HostAndPort named = redirection.getTargetNode();
                HostAndPort node = resolve(named.getHost(), named.getPort(), attempt.node());
                boolean asking = redirection instanceof JedisAskDataException;
                if (!asking) {
                    owners.put(redirection.getSlot(), node);
                }
                redirected.add(new Attempt(attempt.index(), node, asking));
            }
        }
        return redirected;
    }

    /** Sends each command to the first node as soon as it is made. The replies may be errors, redirections among them. */
    public List<Object> stream(Stream<Command> commands) {
        return timeout.guard(() -> {
            int sent = 0;
            for (Iterator<Command> each = commands.iterator(); each.hasNext(); sent++) {
                send(first(), each.next());
            }
            return connectionTo(first()).getMany(sent);
        });
    }

    private void send(HostAndPort node, Command command) {
        connectionTo(node).sendCommand(command.name(), command.encodedArguments());
    }

    /** The value of each key that holds a string. */
    public Map<String, String> get(List<String> keys) {
        return texts(keys, Command::get);
    }

    /** Runs a command for each key, and returns the replies that are strings, by their keys. */
    public Map<String, String> texts(List<String> keys, Function<String, Command> command) {
        List<@Nullable Object> replies = run(keys.stream().map(command).toList());
        Map<String, String> texts = new LinkedHashMap<>();
        for (int i = 0; i < keys.size(); i++) {
            if (replies.get(i) instanceof byte[] reply) {
                texts.put(keys.get(i), text(reply));
            }
        }
        return texts;
    }

    /**
     * Lists the keys of each primary. Returns whether it came to the end of all.
     *
     * @param pages returns whether to go on with that node
     */
    public boolean scan(String glob, Predicate<List<String>> pages) {
        boolean isWhole = true;
        for (HostAndPort node : primaries()) {
            String cursor = FIRST_AND_LAST_CURSOR;
            boolean goesOn;
            do {
                List<?> page = (List<?>) ask(node, Protocol.Command.SCAN, cursor, "MATCH", glob, "COUNT", "2000");
                cursor = text(page.get(0));
                goesOn = pages.test(
                        ((List<?>) page.get(1)).stream().map(RedisClient::text).toList());
            } while (goesOn && !cursor.equals(FIRST_AND_LAST_CURSOR));
            isWhole &= cursor.equals(FIRST_AND_LAST_CURSOR);
        }
        return isWhole;
    }

    /** The id of each primary's process, in order. */
    public List<String> runIds() {
        return primaries().stream()
                .flatMap(
                        node -> text(ask(node, Protocol.Command.INFO, "server")).lines())
                .filter(line -> line.startsWith("run_id:"))
                .sorted()
                .toList();
    }

    /** Only a cluster's node knows ASKING, so one server's user needs no permission for CLUSTER. */
    public boolean isCluster() {
        send(first(), new Command(0, Protocol.Command.ASKING, List.of()));
        try {
            connectionTo(first()).getOne();
            return true;
        } catch (JedisDataException e) {
            RedisFailure failure = new RedisFailure(e);
            if (failure.isTransient() || failure.isLogin()) {
                throw e;
            }
            return false;
        }
    }

    /** Each node that owns slots, or the one server. */
    private List<HostAndPort> primaries() {
        HostAndPort asked = first();
        if (!isCluster()) {
            return List.of(asked);
        }
        return ((List<?>) ask(asked, Protocol.Command.CLUSTER, "SLOTS"))
                .stream()
                        .map(range -> (List<?>) ((List<?>) range).get(2))
                        .map(owner ->
                                resolve(owner.get(0) == null ? "" : text(owner.get(0)), (Long) owner.get(1), asked))
                        .distinct()
                        .toList();
    }

    /** A node that does not know its peers' addresses leaves the host out. */
    private static HostAndPort resolve(String host, long port, HostAndPort asked) {
        return new HostAndPort(host.isEmpty() ? asked.getHost() : host, (int) port);
    }

    /** For a short command, whose write cannot block. */
    private Object ask(HostAndPort node, Protocol.Command name, String... arguments) {
        send(node, new Command(0, name, List.of(arguments)));
        return connectionTo(node).getOne();
    }

    private static String text(Object reply) {
        return new String((byte[]) reply, UTF_8);
    }

    private Connection connectionTo(HostAndPort node) {
        timeout.extend();
        return connections.computeIfAbsent(node, timeout::connect);
    }

    /** Forgets the connections and the slots, and turns to the next node. Due after each {@link JedisException}. */
    public void reset() {
        if (!owners.isEmpty()) {
            candidates.removeIf(node -> !seeds.contains(node) && !owners.containsValue(node));
            owners.values().stream()
                    .distinct()
                    .filter(node -> !candidates.contains(node))
                    .forEach(candidates::add);
        }
        Collections.rotate(candidates, -1);
        owners.clear();
        term = null;
        if (sentinels != null) {
            sentinels.doubt();
        }
        close();
    }

    /** Closing a connection sends what is left in its buffer, and so needs the timeout too. */
    @Override
    public void close() {
        timeout.guard(() -> {
            connections.values().forEach(IOUtils::closeQuietly);
            return true;
        });
        connections.clear();
    }
}
