package io.tailrace.sandbox.servers;

import java.util.List;
import java.util.stream.Stream;

/** The parts of the JDK that Cassandra's code reaches into. */
public final class CassandraModules {
    private static final String OPENED_PACKAGES = """
            java.base/java.io java.base/java.lang java.base/java.lang.module java.base/java.lang.ref
            java.base/java.lang.reflect java.base/java.math java.base/java.net java.base/java.nio java.base/java.util
            java.base/java.util.concurrent java.base/java.util.concurrent.atomic java.base/jdk.internal.loader
            java.base/jdk.internal.math java.base/jdk.internal.misc java.base/jdk.internal.module
            java.base/jdk.internal.ref java.base/jdk.internal.reflect java.base/jdk.internal.util.jar
            java.base/sun.nio.ch java.management/com.sun.jmx.remote.security
            java.management.rmi/com.sun.jmx.remote.internal.rmi java.rmi/sun.rmi.registry java.rmi/sun.rmi.server
            java.sql/java.sql jdk.management/com.sun.management.internal jdk.unsupported/sun.misc""";

    private CassandraModules() {}

    public static List<String> openingOptions() {
        return Stream.of(OPENED_PACKAGES.split("\\s+", -1))
                .map(opened -> "--add-opens=" + opened + "=ALL-UNNAMED")
                .toList();
    }
}
