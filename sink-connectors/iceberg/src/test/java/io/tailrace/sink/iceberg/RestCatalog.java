package io.tailrace.sink.iceberg;

import io.tailrace.sink.iceberg.storage.LocalOrRemoteIO;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletHolder;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;

/** Iceberg's own REST server on loopback, over its JDBC catalog in SQLite. */
final class RestCatalog implements AutoCloseable {
    private final JdbcCatalog backend = new JdbcCatalog();
    private final Server server = new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));

    RestCatalog(Path folder, String warehouse, Map<String, String> storage) throws Exception {
        Map<String, String> properties = new HashMap<>(storage);
        properties.put("uri", "jdbc:sqlite:" + folder.resolve("catalog.db"));
        properties.put("clients", "1");
        properties.put("warehouse", warehouse);
        properties.put("io-impl", LocalOrRemoteIO.class.getName());
        backend.initialize("backend", properties);
        ServletContextHandler context = new ServletContextHandler();
        context.addServlet(new ServletHolder(new RESTCatalogServlet(new RESTCatalogAdapter(backend))), "/*");
        server.setHandler(context);
        server.start();
        connector().setPort(connector().getLocalPort());
    }

    private ServerConnector connector() {
        return (ServerConnector) server.getConnectors()[0];
    }

    String url() {
        return "http://127.0.0.1:" + connector().getPort();
    }

    void drop(TableIdentifier table) {
        backend.dropTable(table, false);
    }

    void stopListening() throws Exception {
        connector().stop();
    }

    void listenAgain() throws Exception {
        connector().start();
    }

    @Override
    public void close() throws Exception {
        server.stop();
        backend.close();
    }
}
