package io.tailrace.pipeline.connect;

/** The ScyllaDB source as the commands know it. Its classes are only in the worker. */
public final class ScyllaSource {
    public static final String CLASS = "io.tailrace.scylla.ScyllaSourceConnector";
    public static final String NODES = "scylla.cluster.ip.addresses";
    public static final String TABLES = "scylla.table.names";
    public static final String USER = "scylla.user";
    public static final String SECRET = "scylla.password";
    public static final String TLS = "scylla.ssl.enabled";

    private ScyllaSource() {}

    /** Whether the connector is the one that publishes under the prefix. */
    public static boolean is(ConnectorInfo connector, String prefix) {
        return connector.className().matches("(io\\.tailrace\\.scylla\\.)?ScyllaSource(Connector)?")
                && connector.config().getOrDefault("topic.prefix", "").strip().equals(prefix);
    }
}
