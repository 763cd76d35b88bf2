package io.tailrace.it.faults;

import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import io.tailrace.it.Stack;
import io.tailrace.pipeline.control.ControlLog;
import java.util.concurrent.atomic.AtomicInteger;

/** A table leaves capture, changes unseen, and returns. */
final class Switches {
    private static final String TABLE = Workload.REPLICATED + ".switched";

    private final Workload workload;
    private final AtomicInteger round = new AtomicInteger();

    Switches(Workload workload) {
        this.workload = workload;
        Stack.source().changeSchema("CREATE TABLE " + TABLE + " (p int PRIMARY KEY, v int) WITH cdc = true");
        write("UPDATE " + TABLE + " SET v = 0 WHERE p IN (-1, 0)");
    }

    /** It claims the ring, since a schema change waits for every node. */
    Fault offAndOn() {
        return Fault.on("cassandra-1", () -> {
            int now = round.incrementAndGet();
            capture(false);
            try (ControlLog control = ControlLog.read(Resyncs.settings())) {
                Patience.until("an agent to see that capture is off", () -> {
                    control.catchUp();
                    return control.tables().stream()
                            .filter(table -> table.toString().equals(TABLE))
                            .anyMatch(
                                    table -> control.newest(table).orElseThrow().stop() != null);
                });
            }
            write("UPDATE " + TABLE + " SET v = " + now + " WHERE p IN (-1, " + now + ")");
            write("DELETE FROM " + TABLE + " WHERE p = " + (now - 1));
            capture(true);
            return "a row was inserted, one updated and one deleted while capture was off";
        });
    }

    private static void capture(boolean isOn) {
        Patience.until("cdc = " + isOn, () -> {
            Stack.source().changeSchema("ALTER TABLE " + TABLE + " WITH cdc = " + isOn);
            return true;
        });
    }

    private void write(String cql) {
        workload.insist(SimpleStatement.newInstance(cql));
    }
}
