package io.tailrace.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.agent.jmx.JmxSettings;
import io.tailrace.agent.jmx.NodeControl;
import io.tailrace.core.tables.TableName;
import java.io.IOException;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class FlushUnderWayIT extends RealStack {
    /** Altering a table's compression starts a flush, and returns before its end. */
    @Test
    void aSnapshotHoldsTheRowsThatAreBeingFlushed() throws IOException {
        JmxSettings jmx = new JmxSettings("127.0.0.1", SANDBOX.endpoints().jmxPort(1), null, null, null);
        try (NodeControl node = NodeControl.connect(jmx)) {
            for (String name : new String[] {"a", "b", "c"}) {
                UUID id = UUID.randomUUID();
                TableName table = new TableName(pipeline.prefix, name);
                cql(
                        "CREATE TABLE " + table + " (k int PRIMARY KEY, v text) WITH ID = " + id,
                        "INSERT INTO " + table + " (k, v) VALUES (1, '" + "x".repeat(100_000) + "')",
                        "ALTER TABLE " + table + " WITH compression = {'enabled': false}");
                node.takeSnapshot(table, name);

                assertThat(node.dataFiles(table, id, name)).hasSize(1);
                node.clearSnapshot(name);
            }
        }
    }
}
