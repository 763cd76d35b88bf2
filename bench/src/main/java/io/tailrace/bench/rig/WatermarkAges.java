package io.tailrace.bench.rig;

import io.tailrace.bench.measure.Waits;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Samples, on a thread of its own, how old a table's watermark in Postgres is. */
public final class WatermarkAges implements AutoCloseable {
    /** No divisor of the heartbeats' period, so the samples fall all over it. */
    private static final Duration INTERVAL = Duration.ofMillis(37);

    private final List<Double> millis = new ArrayList<>();
    private final FutureTask<Boolean> task;
    private volatile boolean isOpen = true;

    /** Returns once there is a watermark. */
    public WatermarkAges(Rig rig, String table) throws Exception {
        String query = "SELECT extract(epoch FROM clock_timestamp() - complete_until) * 1000 FROM tailrace.watermarks"
                + " WHERE keyspace_name = '" + Rig.KEYSPACE + "' AND table_name = '" + table + "'";
        task = new FutureTask<>(() -> {
            try (Connection connection = PostgresTables.connect(rig);
                    PreparedStatement select = connection.prepareStatement(query)) {
                for (; isOpen; Thread.sleep(INTERVAL.toMillis())) {
                    try (ResultSet row = select.executeQuery()) {
                        add(row.next() ? row.getDouble(1) : Double.POSITIVE_INFINITY);
                    }
                }
            }
            return true;
        });
        try (Connection connection = PostgresTables.connect(rig);
                PreparedStatement view =
                        connection.prepareStatement("SELECT 1 WHERE to_regclass('tailrace.watermarks') IS NOT NULL");
                PreparedStatement select = connection.prepareStatement(query)) {
            Waits.until(
                    "a watermark",
                    () -> view.executeQuery().next() && select.executeQuery().next());
        }
        new Thread(task, "watermark-ages").start();
    }

    private synchronized void add(double age) {
        millis.add(age);
    }

    /** Those since the last call, sorted. */
    public synchronized double[] take() {
        double[] sorted =
                millis.stream().mapToDouble(Double::doubleValue).sorted().toArray();
        millis.clear();
        return sorted;
    }

    @Override
    public void close() throws ExecutionException, InterruptedException {
        isOpen = false;
        task.get();
    }
}
