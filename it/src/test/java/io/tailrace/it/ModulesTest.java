package io.tailrace.it;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Holds the directions of the modules' dependencies. It reads classes, since Maven lets a module use its uses' uses. */
class ModulesTest {
    private static final Map<String, Set<String>> MAY_USE = Map.ofEntries(
            entry("core", Set.of()),
            entry("support", Set.of("core")),
            entry("schemas", Set.of("core", "support")),
            entry("pipeline", Set.of("core", "support", "schemas")),
            entry("cql", Set.of("core")),
            entry("cdc-agent", Set.of("core", "schemas", "cql")),
            entry("source-connector", Set.of("core", "schemas", "cql")),
            entry("reconciler", Set.of("core", "schemas")),
            entry("common", Set.of("schemas")),
            entry("postgres", Set.of("schemas", "common")),
            entry("elasticsearch", Set.of("schemas", "common")),
            entry("redis", Set.of("schemas", "common")),
            entry("smt", Set.of("schemas")),
            entry("verifier", Set.of("core", "schemas", "cql", "common", "postgres", "elasticsearch", "redis")),
            entry("streams", Set.of("schemas")),
            entry("sandbox", Set.of()),
            entry(
                    "cli",
                    Set.of(
                            "core",
                            "schemas",
                            "cql",
                            "cdc-agent",
                            "reconciler",
                            "common",
                            "postgres",
                            "verifier",
                            "sandbox")));
    private static final Pattern MODULE_FOLDER = Pattern.compile(".*/([^/]+)/target/.*");
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            // The example's manifest names copies of other modules' jars.
            .withImportOption(location -> !location.contains("/target/lib/"))
            .importPackages("io.tailrace");

    @Test
    void eachModuleUsesOnlyWhatItMay() {
        assertThat(CLASSES.stream().map(ModulesTest::module).distinct())
                .containsExactlyInAnyOrderElementsOf(MAY_USE.keySet());
        assertThat(violations(MAY_USE)).isEmpty();
    }

    @Test
    void aForbiddenUseIsFound() {
        Map<String, Set<String>> stricter = new HashMap<>(MAY_USE);
        stricter.put("schemas", Set.of());

        assertThat(violations(stricter)).isNotEmpty().allMatch(line -> line.startsWith("schemas uses core: "));
    }

    @Test
    void coreHasNoLibrariesAndNoInputOrOutput() {
        classes()
                .that()
                .resideInAPackage("io.tailrace.core..")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage("io.tailrace.core..", "java..", "org.jspecify..")
                .check(CLASSES);
        noClasses()
                .that()
                .resideInAPackage("io.tailrace.core..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.nio.file..", "java.nio.channels..", "java.net..", "java.sql..")
                .check(CLASSES);
    }

    @Test
    void cassandraIsAServerAndNotALibrary() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.cassandra..")
                .check(CLASSES);
    }

    @Test
    void theComparisonUsesNoneOfOurCodecs() {
        noClasses()
                .that()
                .resideInAPackage("io.tailrace.cli.compare..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "io.tailrace.event..", "io.tailrace.avro..", "io.tailrace.sink..", "io.tailrace.cql..")
                .check(CLASSES);
    }

    private static List<String> violations(Map<String, Set<String>> mayUse) {
        return CLASSES.stream()
                .flatMap(origin -> origin.getDirectDependenciesFromSelf().stream())
                .filter(use -> CLASSES.contain(use.getTargetClass().getName()))
                .filter(use -> !module(use.getOriginClass()).equals(module(use.getTargetClass())))
                .filter(use -> !mayUse.get(module(use.getOriginClass())).contains(module(use.getTargetClass())))
                .map(use -> module(use.getOriginClass()) + " uses " + module(use.getTargetClass()) + ": "
                        + use.getDescription())
                .toList();
    }

    private static String module(JavaClass type) {
        Matcher folder =
                MODULE_FOLDER.matcher(type.getSource().orElseThrow().getUri().toString());
        assertThat(folder.matches()).as("%s comes from this build", type).isTrue();
        return folder.group(1);
    }
}
