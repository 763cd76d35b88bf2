package io.tailrace.it;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Holds the layout of modules and packages. It reads classes, since Maven lets a module use its uses' uses. */
class ArchitectureTest {
    private static final int MAX_FILES_IN_A_PACKAGE = 15;
    /** Beside {@link #SHARED}, of which each may use those before it, and all other modules may use all. */
    private static final Map<String, Set<String>> MAY_USE = Map.ofEntries(
            entry("cql", Set.of()),
            entry("cdc-agent", Set.of("cql")),
            entry("source-connector", Set.of("cql")),
            entry("reconciler", Set.of()),
            entry("common", Set.of()),
            entry("postgres", Set.of("common")),
            entry("elasticsearch", Set.of("common")),
            entry("redis", Set.of("common")),
            entry("iceberg", Set.of("common")),
            entry("webhook", Set.of("common")),
            entry("smt", Set.of()),
            entry("admin", Set.of("cql", "cdc-agent", "common")),
            entry("apply", Set.of("common", "smt")),
            entry("server", Set.of("apply")),
            entry("verifier", Set.of("cql", "common", "admin", "apply", "smt")),
            entry("console", Set.of("cdc-agent", "admin", "verifier")),
            entry("streams", Set.of()),
            entry("sandbox", Set.of()),
            entry("oracle", Set.of("sandbox")),
            entry(
                    "cli",
                    Set.of(
                            "cdc-agent",
                            "reconciler",
                            "admin",
                            "verifier",
                            "console",
                            "apply",
                            "server",
                            "sandbox",
                            "oracle")));

    private static final List<String> SHARED = List.of("core", "support", "schemas", "pipeline");
    private static final Pattern PACKAGES_NAMED = Pattern.compile("(?s)<p>May use:(.*?)\\.\\s+\\*/");
    private static final Pattern MODULE_FOLDER = Pattern.compile("(?:file:)?(.*)/target/.*");
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            // The example's manifest names copies of other modules' jars.
            .withImportOption(location -> !location.contains("/target/lib/"))
            .importPackages("io.tailrace");

    @Test
    void eachModuleUsesOnlyWhatItMay() {
        assertThat(CLASSES.stream().map(ArchitectureTest::module)).containsAll(MAY_USE.keySet());
        assertThat(usesBetween(ArchitectureTest::module, ArchitectureTest::mayModuleUse))
                .isEmpty();
    }

    @Test
    void eachPackageUsesOnlyWhatItsPackageInfoNames() {
        Map<String, List<String>> allowed = new HashMap<>();
        CLASSES.forEach(type -> allowed.computeIfAbsent(packageOf(type), unused -> packagesNamedBeside(type)));

        assertThat(usesBetween(
                        ArchitectureTest::packageOf,
                        (from, to) -> allowed.get(from).stream()
                                .anyMatch(name -> name.endsWith(".*")
                                        ? (to + ".").startsWith(name.replace("*", ""))
                                        : to.equals(name))))
                .isEmpty();
    }

    @Test
    void aForbiddenUseIsFound() {
        assertThat(usesBetween(ArchitectureTest::module, (from, to) -> !from.equals("support")))
                .isNotEmpty()
                .allMatch(line -> line.startsWith("support uses core: "));
    }

    @Test
    void packagesHaveNoCycleAndNoneUsesItsParent() {
        slices().matching("io.tailrace.(**)").should().beFreeOfCycles().check(CLASSES);
        assertThat(usesBetween(ArchitectureTest::packageOf, (from, to) -> !from.startsWith(to + ".")))
                .isEmpty();
    }

    @Test
    void packagesAreSmallAndNoTwoClassesShareAName() {
        List<JavaClass> files = CLASSES.stream()
                .filter(type -> type.isTopLevelClass() && !type.getSimpleName().equals("package-info"))
                .toList();

        assertThat(files.stream().collect(groupingBy(JavaClass::getPackageName, counting())))
                .allSatisfy((name, count) -> assertThat(count).as(name).isLessThanOrEqualTo(MAX_FILES_IN_A_PACKAGE));
        assertThat(files).extracting(JavaClass::getSimpleName).doesNotHaveDuplicates();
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
    void theOracleUsesNoneOfThePipelinesCode() {
        assertThat(usesBetween(
                        ArchitectureTest::module,
                        (from, to) -> !from.equals("oracle") || to.matches("support|sandbox")))
                .isEmpty();
    }

    private static boolean mayModuleUse(String from, String to) {
        return SHARED.contains(from)
                ? SHARED.subList(0, SHARED.indexOf(from)).contains(to)
                : SHARED.contains(to) || MAY_USE.get(from).contains(to);
    }

    /** The uses that lead from one group of classes to another, and are not allowed. */
    private static List<String> usesBetween(Function<JavaClass, String> group, BiPredicate<String, String> isAllowed) {
        List<String> found = new ArrayList<>();
        for (JavaClass origin : CLASSES) {
            for (Dependency use : origin.getDirectDependenciesFromSelf()) {
                if (CLASSES.contain(use.getTargetClass().getName())) {
                    String from = group.apply(origin);
                    String to = group.apply(use.getTargetClass());
                    if (!from.equals(to) && !isAllowed.test(from, to)) {
                        found.add(from + " uses " + to + ": " + use.getDescription());
                    }
                }
            }
        }
        return found;
    }

    private static List<String> packagesNamedBeside(JavaClass type) {
        Path file = Path.of(
                moduleFolder(type), "src/main/java", type.getPackageName().replace('.', '/'), "package-info.java");
        Matcher named = PACKAGES_NAMED.matcher(contentOf(file.toFile(), UTF_8));
        assertThat(named.find()).as("%s says what it may use", file).isTrue();
        return List.of(named.group(1).replaceAll("\n \\*", "").strip().split(",\\s*", -1));
    }

    private static String packageOf(JavaClass type) {
        return type.getPackageName().substring("io.tailrace.".length());
    }

    private static String module(JavaClass type) {
        return Path.of(moduleFolder(type)).getFileName().toString();
    }

    private static String moduleFolder(JavaClass type) {
        Matcher folder =
                MODULE_FOLDER.matcher(type.getSource().orElseThrow().getUri().getSchemeSpecificPart());
        assertThat(folder.matches()).as("%s comes from this build", type).isTrue();
        return folder.group(1);
    }
}
