package io.tailrace.sink.redis.client;

import io.tailrace.support.clocks.Deadline;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;
import redis.clients.jedis.DefaultJedisSocketFactory;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.JedisSocketFactory;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.util.IOUtils;

/**
 * Gives writes the timeout that reads have. Java has none for them: a write to a frozen server blocks once the buffers are
 * full, until another thread closes the socket.
 */
final class WriteTimeout {
    private final JedisClientConfig config;
    private final Duration timeout;

    /** Null while nothing is being sent. */
    private volatile @Nullable Deadline deadline;

    WriteTimeout(JedisClientConfig config) {
        this.config = config;
        timeout = Duration.ofMillis(config.getSocketTimeoutMillis());
    }

    Connection connect(HostAndPort node) {
        JedisSocketFactory sockets = new DefaultJedisSocketFactory(node, config);
        return new Connection(() -> watch(sockets.createSocket()), config);
    }

    /** Runs the work, and closes every socket if it goes for the timeout without a call of {@link #extend}. */
    <T> T guard(Supplier<T> work) {
        deadline = Deadline.after(timeout);
        try {
            return work.get();
        } catch (JedisConnectionException e) {
            throw deadline != null && deadline.hasPassed() ? new JedisConnectionException("timed out") : e;
        } finally {
            deadline = null;
        }
    }

    void extend() {
        if (deadline != null) {
            deadline = Deadline.after(timeout);
        }
    }

    /** Comes again at the earliest moment at which a deadline can pass, until the socket is closed. */
    private Socket watch(Socket socket) {
        Deadline due = deadline;
        long left = due == null ? timeout.toNanos() : due.remainingNanos();
        if (left <= 0) {
            IOUtils.closeQuietly(socket);
        } else if (!socket.isClosed()) {
            CompletableFuture.delayedExecutor(left, TimeUnit.NANOSECONDS).execute(() -> watch(socket));
        }
        return socket;
    }
}
