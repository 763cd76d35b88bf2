package io.tailrace.sink.redis.client;

import java.io.IOException;
import java.net.Socket;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;
import redis.clients.jedis.Connection;
import redis.clients.jedis.DefaultJedisSocketFactory;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.exceptions.JedisConnectionException;

/**
 * Gives writes the timeout that reads have. Java has none for them: a write to a frozen server blocks once the buffers are
 * full, until another thread closes the socket.
 */
final class WriteTimeout {
    private final JedisClientConfig client;
    private final Queue<Socket> open = new ConcurrentLinkedQueue<>();
    private volatile long movedAt;

    WriteTimeout(JedisClientConfig client) {
        this.client = client;
    }

    Connection connect(HostAndPort node) {
        return new Connection(
                new DefaultJedisSocketFactory(node, client) {
                    @Override
                    public Socket createSocket() {
                        Socket socket = super.createSocket();
                        open.removeIf(Socket::isClosed);
                        open.add(socket);
                        return socket;
                    }
                },
                client);
    }

    /** Runs the work, and closes every socket if it goes for the timeout without a call of {@link #moved}. */
    <T> T watch(Supplier<T> work) {
        moved();
        Watch watch = new Watch();
        watch.check();
        try {
            return work.get();
        } catch (JedisConnectionException e) {
            throw watch.hasExpired ? new JedisConnectionException("timed out") : e;
        } finally {
            watch.end();
        }
    }

    void moved() {
        movedAt = System.nanoTime();
    }

    private final class Watch {
        private volatile boolean hasExpired;
        private boolean hasEnded;
        private CompletableFuture<Boolean> timer = new CompletableFuture<>();

        void check() {
            if (isOverdue()) {
                open.forEach(WriteTimeout::close);
            }
        }

        /** Sets the next timer if not. */
        private synchronized boolean isOverdue() {
            long left = movedAt + TimeUnit.MILLISECONDS.toNanos(client.getSocketTimeoutMillis()) - System.nanoTime();
            hasExpired = !hasEnded && left <= 0;
            if (!hasEnded && !hasExpired) {
                timer = new CompletableFuture<Boolean>().completeOnTimeout(true, left, TimeUnit.NANOSECONDS);
                var unused = timer.thenRunAsync(this::check);
            }
            return hasExpired;
        }

        synchronized void end() {
            hasEnded = true;
            timer.cancel(false);
        }
    }

    private static void close(Socket socket) {
        try {
            socket.close();
        } catch (IOException e) {
            LoggerFactory.getLogger(WriteTimeout.class).debug("{} did not close cleanly", socket);
        }
    }
}
