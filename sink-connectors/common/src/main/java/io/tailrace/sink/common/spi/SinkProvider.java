package io.tailrace.sink.common.spi;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;

/** A sink's connector as the commands see it. They find it in {@code META-INF/services}, and know sinks in no other way. */
public interface SinkProvider {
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

    /** By a {@code connector.class}. Connect takes a class's simple name too, with or without Connector at its end. */
    static Optional<SinkProvider> of(String connectorClass) {
        for (SinkProvider provider : ServiceLoader.load(SinkProvider.class)) {
            Class<?> type = provider.getClass();
            if (type.getName().equals(connectorClass)
                    || List.of(connectorClass, connectorClass + "Connector").contains(type.getSimpleName())) {
                return Optional.of(provider);
            }
        }
        return Optional.empty();
    }
}
