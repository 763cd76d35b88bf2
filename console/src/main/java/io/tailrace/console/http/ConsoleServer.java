package io.tailrace.console.http;

import io.tailrace.support.errors.SetupException;
import java.io.IOException;
import java.util.function.Function;
import org.eclipse.jetty.server.AbstractConnectionFactory;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** Jetty, on one address. */
public final class ConsoleServer implements AutoCloseable {
    /** Each request may hold a Kafka client or two (Bounded). */
    private static final int MAX_THREADS = 24;

    private final Server server = new Server(new QueuedThreadPool(MAX_THREADS, 2));
    private final String url;

    /**
     * @param api gives the document for a request, or throws a {@link TailraceException}
     * @throws SetupException if the address is taken
     */
    public ConsoleServer(ConsoleAddress address, LoginToken token, Function<ApiCall, Record> api) {
        HttpConfiguration http = new HttpConfiguration();
        http.setSendServerVersion(false);
        SslContextFactory.Server tls = null;
        if (address.tls() != null) {
            tls = new SslContextFactory.Server();
            tls.setSslContext(address.tls());
            // The guard checks the host's name, and allows loopback's for a tunnel.
            http.addCustomizer(new SecureRequestCustomizer(false));
        }
        ServerConnector connector = new ServerConnector(
                server, 1, 1, AbstractConnectionFactory.getFactories(tls, new HttpConnectionFactory(http)));
        connector.setHost(address.address().getHostAddress());
        connector.setPort(address.port());
        server.addConnector(connector);
        server.setHandler(new ConsoleHandler(new RequestGuard(address, token), api));
        try {
            connector.open();
        } catch (IOException e) {
            throw new SetupException(
                    "The console cannot listen on port " + address.port() + " of " + connector.getHost()
                            + ". Check that this machine has that address, and stop the program that uses the port or give --port.",
                    e);
        }
        LifeCycle.start(server);
        url = address.url(connector.getLocalPort());
    }

    public String url() {
        return url;
    }

    public void join() throws InterruptedException {
        server.join();
    }

    @Override
    public void close() {
        LifeCycle.stop(server);
    }
}
