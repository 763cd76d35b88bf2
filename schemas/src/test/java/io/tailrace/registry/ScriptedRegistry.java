package io.tailrace.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;

/** Gives the answers that a test has queued, and 503 after them, for faults that a real registry has on no command. */
public final class ScriptedRegistry implements AutoCloseable {
    private record Answer(int status, String body, boolean ends) {}

    final List<String> paths = new CopyOnWriteArrayList<>();
    final List<String> authorizations = new CopyOnWriteArrayList<>();
    final List<Headers> headers = new CopyOnWriteArrayList<>();

    private final Queue<Answer> answers = new ConcurrentLinkedQueue<>();
    private final HttpServer server;

    public ScriptedRegistry() {
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.createContext("/", exchange -> {
            paths.add(exchange.getRequestURI().getRawPath());
            headers.add(exchange.getRequestHeaders());
            authorizations.add(exchange.getRequestHeaders().getFirst("Authorization"));
            Answer answer = answers.isEmpty() ? new Answer(503, "down", true) : answers.remove();
            exchange.sendResponseHeaders(answer.status(), 0);
            exchange.getResponseBody().write(answer.body().getBytes(UTF_8));
            exchange.getResponseBody().flush();
            if (answer.ends()) {
                exchange.close();
            }
        });
        server.start();
    }

    public void answer(int status, String body) {
        answers.add(new Answer(status, body, true));
    }

    /** The headers and the start of a body, and then silence. */
    void stallAfter(int status, String start) {
        answers.add(new Answer(status, start, false));
    }

    public String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
