package io.tailrace.support.metrics;

import static org.apache.kafka.common.config.ConfigDef.Type.INT;
import static org.apache.kafka.common.config.ConfigDef.Type.LONG;
import static org.apache.kafka.common.config.ConfigDef.Type.STRING;

import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Range;

/** The settings of a {@link MetricsServer}. */
public final class MetricsSettings {
    public static final String HOST = "metrics.host";
    public static final String PORT = "metrics.port";
    public static final String MAX_LAG = "health.max.lag.ms";
    public static final long DEFAULT_MAX_LAG_MILLIS = 60_000;
    static final int OFF = -1;

    private MetricsSettings() {}

    public static ConfigDef define(ConfigDef definition) {
        return definition
                .define(
                        HOST,
                        STRING,
                        "127.0.0.1",
                        Importance.MEDIUM,
                        "The address to serve /metrics and /health on, without authentication. Use 0.0.0.0 for all interfaces.")
                .define(
                        PORT,
                        INT,
                        null,
                        MetricsSettings::checkPort,
                        Importance.MEDIUM,
                        "The port of /metrics and /health: 0 for any free port, -1 to turn them off. The default is 9471 for an agent and 9472 for a"
                                + " reconciler, or any free one if that is taken.")
                .define(
                        MAX_LAG,
                        LONG,
                        DEFAULT_MAX_LAG_MILLIS,
                        Range.atLeast(3_000),
                        Importance.LOW,
                        "The maximum lag before /health fails, and status and doctor report a stage as behind.");
    }

    private static void checkPort(String name, Object value) {
        if (value != null) {
            Range.between(OFF, 0xffff).ensureValid(name, value);
        }
    }
}
