package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** A plugin gets Kafka's classes from its worker. This covers the paths that {@link OlderConnectIT} does not take. */
@EnabledIfSystemProperty(named = NodeMode.JAVA_11, matches = ".+")
class OlderConnectLinksIT {
    /** These catch the error, and go without. */
    private static final Set<String> OPTIONAL = Set.of("SinkMetrics", "SourceMetrics", "TaskMetrics");

    /** It shares a jar with the plugins, which write through their worker and never load it. */
    private static final String SERVICES_ONLY = "io.tailrace.pipeline.kafka.Producers";

    @Test
    void allThatThePluginsUseOfKafkaIsInConnect39() throws IOException {
        JavaClasses plugins = classesIn(Path.of(System.getProperty("tailrace.home"), "plugins"), "tailrace-.*");
        JavaClasses worker =
                classesIn(Path.of("../sandbox/servers/target/connect-3.9"), "(kafka-clients|connect-api)-.*");
        List<JavaAccess<?>> uses = plugins.stream()
                .filter(type -> !OPTIONAL.contains(type.getSimpleName()))
                .filter(type -> !type.getName().startsWith(SERVICES_ONLY))
                .flatMap(type -> type.getAccessesFromSelf().stream())
                .filter(use -> use.getTargetOwner().getName().startsWith("org.apache.kafka."))
                .toList();

        assertThat(uses).hasSizeGreaterThan(100);
        assertThat(uses.stream().filter(use -> !isIn(worker, use)).map(JavaAccess::getDescription))
                .isEmpty();
    }

    private static boolean isIn(JavaClasses worker, JavaAccess<?> use) {
        String owner = use.getTargetOwner().getName();
        String member = use.getTarget().getFullName().substring(owner.length());
        return worker.contain(owner) && membersOf(worker.get(owner)).contains(member);
    }

    /** Names and parameter types, with those that are inherited. */
    private static Set<String> membersOf(JavaClass type) {
        return Stream.concat(
                        type.getAllMembers().stream()
                                .filter(member -> !member.getName().equals("<init>")),
                        type.getConstructors().stream())
                .map(member -> member.getFullName()
                        .substring(member.getOwner().getName().length()))
                .collect(Collectors.toSet());
    }

    private static JavaClasses classesIn(Path folder, String jars) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return new ClassFileImporter()
                    .importUrls(
                            files.filter(file -> file.getFileName().toString().matches(jars + "[.]jar"))
                                    .map(OlderConnectLinksIT::contentsOf)
                                    .toList());
        }
    }

    private static URL contentsOf(Path jar) {
        try {
            return URI.create("jar:" + jar.normalize().toUri() + "!/").toURL();
        } catch (MalformedURLException e) {
            throw new AssertionError(e);
        }
    }
}
