package io.tailrace.sink.common.spi;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import org.apache.kafka.common.config.ConfigDef;

/** A sink's connector as the commands see it. They find it in {@code META-INF/services}, and know sinks in no other way. */
public interface SinkProvider {
    /** The values of {@code type} in a pipeline file that mean this sink. The first is its name. */
    List<String> types();

    ConfigDef config();

    /** The settings that a pipeline file's {@code url} stands for. They may hold references to secrets, as it does. */
    Map<String, String> connection(String url);

    /**
     * The setting that gives one table the {@code target} of a pipeline file; empty if the sink names nothing after tables.
     *
     * @throws org.apache.kafka.common.config.ConfigException if it has the wrong form
     */
    default Optional<Map.Entry<String, String>> target(String table, String target) {
        return Optional.empty();
    }

    /** Whether it finds by itself that its selection has changed, which takes a record in its target. */
    default boolean replaysByItself(Map<String, String> settings) {
        return true;
    }

    /** Why the target is not meant to equal the source; empty if it is. The settings may still hold placeholders. */
    default Optional<String> whyNotComparable(Map<String, String> settings) {
        return Optional.empty();
    }

    /**
     * For a target that can be compared.
     *
     * @throws org.apache.kafka.common.config.ConfigException if the connector's settings are not valid
     */
    TargetReader reader(Map<String, String> settings);

    static List<SinkProvider> all() {
        return ServiceLoader.load(SinkProvider.class).stream()
                .map(ServiceLoader.Provider::get)
                .toList();
    }

    /** By a {@code connector.class}. Connect takes a class's simple name too, with or without Connector at its end. */
    static Optional<SinkProvider> of(String connectorClass) {
        for (SinkProvider provider : all()) {
            Class<?> type = provider.getClass();
            if (type.getName().equals(connectorClass)
                    || List.of(connectorClass, connectorClass + "Connector").contains(type.getSimpleName())) {
                return Optional.of(provider);
            }
        }
        return Optional.empty();
    }
}
