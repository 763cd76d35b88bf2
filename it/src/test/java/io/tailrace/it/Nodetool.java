package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.management.Attribute;
import javax.management.JMException;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** What an operator does to a node of {@link Stack} over JMX. */
public record Nodetool(int node) {
    private static final String TEXT = String.class.getName();
    private static final String TEXTS = String[].class.getName();

    void flush(String keyspace) {
        storage("forceKeyspaceFlush", List.of(TEXT, TEXTS), keyspace, new String[0]);
    }

    void compact(String keyspace) {
        storage("forceKeyspaceCompaction", List.of("boolean", TEXT, TEXTS), false, keyspace, new String[0]);
    }

    public void startRepair(String keyspace) {
        storage("repairAsync", List.of(TEXT, Map.class.getName()), keyspace, Map.of("incremental", "false"));
    }

    /** Tells the other nodes that this one is down. */
    public void stopGossip() {
        storage("stopGossiping", List.of());
    }

    /** Returns when the node has streamed its rows to the others and left, also if fewer nodes than replicas remain. */
    void decommission() {
        storage("decommission", List.of("boolean"), true);
    }

    public void cleanup(String keyspace) {
        storage("forceKeyspaceCleanup", List.of("int", TEXT, TEXTS), 1, keyspace, new String[0]);
    }

    void rebuild(String keyspace) {
        storage("rebuild", List.of(TEXT, TEXT, TEXT, TEXT), null, keyspace, null, null);
    }

    void snapshot(String keyspace, String table, String tag) {
        storage("takeSnapshot", List.of(TEXT, Map.class.getName(), TEXTS), tag, Map.of(), new String[] {
            keyspace + "." + table
        });
    }

    /** With the usual options, but for the check that the node owns the tokens. */
    void importFolder(String keyspace, String table, Path folder) {
        call(beans -> assertThat(beans.invoke(
                        new ObjectName("org.apache.cassandra.db:type=Tables,keyspace=" + keyspace + ",table=" + table),
                        "importNewSSTables",
                        new Object[] {Set.of(folder.toString()), true, true, true, false, true, false},
                        new String[] {
                            Set.class.getName(), "boolean", "boolean", "boolean", "boolean", "boolean", "boolean"
                        }))
                .as("the folders that failed")
                .isEqualTo(List.of()));
    }

    void refresh(String keyspace, String table) {
        storage("loadNewSSTables", List.of(TEXT, TEXT), keyspace, table);
    }

    /** Streams, as sstableloader does. */
    void bulkLoad(Path folder) {
        storage("bulkLoad", List.of(TEXT), folder.toString());
    }

    void setCdcOnRepair(boolean enabled) {
        call(beans -> beans.setAttribute(
                new ObjectName("org.apache.cassandra.db:type=Commitlog"),
                new Attribute("CDCOnRepairEnabled", enabled)));
    }

    void removeNode(String hostId) {
        storage("removeNode", List.of(TEXT), hostId);
    }

    public void setHints(boolean enabled) {
        call(beans -> beans.setAttribute(
                new ObjectName("org.apache.cassandra.db:type=StorageProxy"),
                new Attribute("HintedHandoffEnabled", enabled)));
    }

    private void storage(String operation, List<String> types, Object... arguments) {
        call(beans -> beans.invoke(
                new ObjectName("org.apache.cassandra.db:type=StorageService"),
                operation,
                arguments,
                types.toArray(String[]::new)));
    }

    private interface Call {
        void on(MBeanServerConnection beans) throws IOException, JMException;
    }

    @SuppressWarnings("BanJNDI") // The address is that of our own sandbox.
    private void call(Call call) {
        try (JMXConnector jmx = JMXConnectorFactory.connect(new JMXServiceURL(
                "service:jmx:rmi:///jndi/rmi://127.0.0.1:" + Stack.endpoints().jmxPort(node) + "/jmxrmi"))) {
            call.on(jmx.getMBeanServerConnection());
        } catch (IOException | JMException e) {
            throw new IllegalStateException(e);
        }
    }
}
