package io.tailrace.support.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.tailrace.support.settings.Settings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves {@code /metrics} and {@code /health}. Values are worked out when they are asked for, so it costs nothing between. */
public final class MetricsServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(MetricsServer.class);
    private static final String TEXT = "text/plain; charset=utf-8";
    private static final int THREADS = 4;

    private final String prefix;
    private final Monitored service;
    private final Duration maxLag;
    private final ExecutorService threads = Executors.newFixedThreadPool(THREADS, task -> {
        Thread thread = new Thread(task, "metrics");
        thread.setDaemon(true);
        return thread;
    });
    private @Nullable HttpServer server;

    private MetricsServer(String name, Monitored service, Duration maxLag) {
        this.prefix = "tailrace_" + name;
        this.service = service;
        this.maxLag = maxLag;
    }

    /**
     * @param name of the service, which starts its metrics' names
     * @throws io.tailrace.support.errors.SetupException if it cannot listen where the settings say
     */
    public static MetricsServer start(Settings settings, String name, int usualPort, Monitored service) {
        MetricsServer metrics = new MetricsServer(name, service, settings.millis(MetricsSettings.MAX_LAG));
        if (!settings.has(MetricsSettings.PORT) || settings.integer(MetricsSettings.PORT) != MetricsSettings.OFF) {
            // The JDK's server would wait for ever on a client that stalls, and it has no other way to set this.
            System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "10");
            System.getProperties().putIfAbsent("sun.net.httpserver.maxRspTime", "30");
            HttpServer server = listen(settings, usualPort);
            server.setExecutor(metrics.threads);
            server.createContext("/", metrics::answer);
            server.start();
            metrics.server = server;
            LOG.info(
                    "Serving /metrics and /health on {}, port {}",
                    settings.string(MetricsSettings.HOST),
                    metrics.port());
        }
        return metrics;
    }

    private static HttpServer listen(Settings settings, int usualPort) {
        InetAddress host;
        try {
            host = InetAddress.getByName(settings.string(MetricsSettings.HOST));
        } catch (UnknownHostException e) {
            throw settings.problem(MetricsSettings.HOST, "names an unknown host. Give an address alone, with no port.");
        }
        boolean isChosen = settings.has(MetricsSettings.PORT);
        int port = isChosen ? settings.integer(MetricsSettings.PORT) : usualPort;
        try {
            return HttpServer.create(new InetSocketAddress(host, port), 0);
        } catch (IOException refusal) {
            HttpServer elsewhere = listenAnywhere(settings, host);
            if (isChosen) {
                // A server that was never started keeps its socket when it is stopped.
                elsewhere.start();
                elsewhere.stop(0);
                throw settings.problem(
                        MetricsSettings.PORT,
                        "cannot be listened on (" + refusal.getMessage() + "). Give each process a port of its own.");
            }
            LOG.warn(
                    "Port {} is taken, so metrics move to a free one. Set {} to keep them in one place.",
                    port,
                    MetricsSettings.PORT);
            return elsewhere;
        }
    }

    private static HttpServer listenAnywhere(Settings settings, InetAddress host) {
        try {
            return HttpServer.create(new InetSocketAddress(host, 0), 0);
        } catch (IOException e) {
            throw settings.problem(
                    MetricsSettings.HOST,
                    "cannot be listened on (" + e.getMessage() + "). Give one of this machine's addresses.");
        }
    }

    /** -1 if it is switched off. */
    public int port() {
        return server == null ? MetricsSettings.OFF : server.getAddress().getPort();
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            String path = exchange.getRequestURI().getPath();
            if (!exchange.getRequestMethod().matches("GET|HEAD")) {
                exchange.getResponseHeaders().set("Allow", "GET, HEAD");
                reply(exchange, 405, TEXT, "Use GET.\n");
            } else if (path.equals("/metrics")) {
                reply(exchange, 200, Scrape.CONTENT_TYPE, scrape());
            } else if (path.equals("/health")) {
                Optional<String> problem = problem(service.lag());
                reply(exchange, problem.isEmpty() ? 200 : 503, TEXT, problem.orElse("OK") + "\n");
            } else {
                reply(exchange, 404, TEXT, "There are /metrics and /health.\n");
            }
        } catch (RuntimeException e) {
            LOG.error("Cannot answer a request for metrics or health", e);
        }
    }

    private Optional<String> problem(Duration lag) {
        return service.problem(lag.compareTo(maxLag) > 0);
    }

    private String scrape() {
        Scrape scrape = new Scrape();
        Duration lag = service.lag();
        String version = Objects.requireNonNullElse(getClass().getPackage().getImplementationVersion(), "unknown");
        scrape.gauge(prefix + "_build_info", "Always 1.").add(1, "version", version);
        scrape.gauge(prefix + "_healthy", "1 while /health succeeds.")
                .add(problem(lag).isEmpty() ? 1 : 0);
        scrape.gauge(prefix + "_lag_seconds", "How far it is behind the present, whether or not anything is written.")
                .add(lag.toMillis() / 1000.0);
        service.writeTo(scrape);
        ProcessMetrics.writeTo(scrape);
        return scrape.toString();
    }

    private static void reply(HttpExchange exchange, int status, String type, String text) throws IOException {
        byte[] body = text.getBytes(UTF_8);
        boolean hasBody = !exchange.getRequestMethod().equals("HEAD");
        exchange.getResponseHeaders().set("Content-Type", type);
        exchange.sendResponseHeaders(status, hasBody ? body.length : -1);
        if (hasBody) {
            exchange.getResponseBody().write(body);
        }
    }

    @Override
    public void close() {
        if (server != null) {
            server.stop(0);
        }
        threads.shutdownNow();
    }
}
