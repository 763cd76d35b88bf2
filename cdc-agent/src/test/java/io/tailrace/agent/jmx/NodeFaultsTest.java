package io.tailrace.agent.jmx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.agent.sstable.OwnedRanges;
import io.tailrace.agent.sstable.Ranges;
import io.tailrace.core.bytes.ByteString;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.rmi.registry.LocateRegistry;
import java.rmi.registry.Registry;
import java.rmi.server.RMIServerSocketFactory;
import java.rmi.server.UnicastRemoteObject;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import javax.management.StandardMBean;
import javax.management.remote.JMXServiceURL;
import javax.management.remote.rmi.RMIConnectorServer;
import javax.management.remote.rmi.RMIJRMPServerImpl;
import org.junit.jupiter.api.Test;

/** States in which a real node cannot be held: silent, gone, or in the middle of a change to the ring. */
class NodeFaultsTest {
    private static final UUID HOST_ID = new UUID(1, 2);
    private static final String SELF = "127.0.0.1:7000";
    private static final String OTHER = "127.0.0.2:7000";

    private static ServerSocket listen() throws IOException {
        return new ServerSocket(0, 5, InetAddress.getLoopbackAddress());
    }

    private static JmxSettings at(ServerSocket server) {
        return new JmxSettings("127.0.0.1", server.getLocalPort(), null, null, null);
    }

    @Test
    void aStoppedNodeNamesTheSettings() throws IOException {
        ServerSocket server = listen();
        server.close();
        assertThatThrownBy(() -> NodeControl.connect(at(server)))
                .hasMessageContainingAll(at(server).address(), "refused", "cassandra.jmx.host", "cassandra.jmx.port");
    }

    @Test
    void aSilentNodeTimesOutAndItsSocketIsClosed() throws IOException {
        try (ServerSocket server = listen()) {
            assertThatThrownBy(() -> new JmxConnection(at(server), Duration.ofSeconds(2)))
                    .hasMessageContaining("no answer in 2 s");
            server.setSoTimeout(30_000);
            try (Socket client = server.accept()) {
                client.setSoTimeout(30_000);
                assertThat(client.getInputStream().readAllBytes()).asString().startsWith("JRMI");
            }
        }
    }

    @Test
    void anInterruptEndsTheWait() throws IOException {
        try (ServerSocket server = listen()) {
            Thread.currentThread().interrupt();
            assertThatThrownBy(() -> NodeControl.connect(at(server))).isInstanceOf(InterruptedIOException.class);
            assertThat(Thread.interrupted()).isTrue();
        }
    }

    @Test
    void rangesBeingTakenOverCountAndANodeOutsideTheRingIsRefused() throws Exception {
        System.setProperty("java.rmi.server.hostname", "127.0.0.1");
        ChangingRing ring = new ChangingRing();
        MBeanServer beans = MBeanServerFactory.newMBeanServer();
        beans.registerMBean(
                new StandardMBean(ring, Ring.class), new ObjectName("org.apache.cassandra.db:type=StorageService"));
        ServerSocket socket = listen();
        RMIServerSocketFactory loopback = port -> socket;
        Registry registry = LocateRegistry.createRegistry(socket.getLocalPort(), null, loopback);
        RMIJRMPServerImpl server = new RMIJRMPServerImpl(socket.getLocalPort(), null, loopback, null);
        RMIConnectorServer connector =
                new RMIConnectorServer(new JMXServiceURL("rmi", "127.0.0.1", 0), null, server, beans);
        connector.start();
        registry.bind("jmxrmi", server.toStub());
        try (NodeControl node = NodeControl.connect(at(socket))) {
            for (String mode : List.of("NORMAL", "LEAVING", "MOVING")) {
                ring.mode = mode;
                OwnedRanges owned = node.ownership("ks");
                assertThat(Stream.of("a", "b", "c", "d", "e")
                                .filter(key -> Ranges.keysIn(owned).test(ByteString.utf8(key))))
                        .containsExactly("b", "d");
            }
            for (String mode : List.of("STARTING", "JOINING", "DECOMMISSIONED")) {
                ring.mode = mode;
                assertThatThrownBy(() -> node.ownership("ks"))
                        .isInstanceOf(IOException.class)
                        .hasMessageContaining(mode);
            }
        } finally {
            connector.stop();
            UnicastRemoteObject.unexportObject(registry, true);
        }
    }

    public interface Ring {
        String getOperationMode();

        default String getLocalHostId() {
            return HOST_ID.toString();
        }

        default String getPartitionerName() {
            return "org.apache.cassandra.dht.ByteOrderedPartitioner";
        }

        default Map<String, String> getHostIdToEndpointWithPort() {
            return Map.of(HOST_ID.toString(), SELF);
        }

        default Map<List<String>, List<String>> getRangeToEndpointWithPortMap(String keyspace) {
            return Map.of(List.of("61", "62"), List.of(OTHER, SELF), List.of("62", "61"), List.of(OTHER));
        }

        default Map<List<String>, List<String>> getPendingRangeToEndpointWithPortMap(String keyspace) {
            return Map.of(List.of("63", "64"), List.of(SELF), List.of("61", "63"), List.of(OTHER));
        }
    }

    private static final class ChangingRing implements Ring {
        volatile String mode;

        @Override
        public String getOperationMode() {
            return mode;
        }
    }
}
