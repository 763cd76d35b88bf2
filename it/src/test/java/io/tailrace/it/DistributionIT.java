package io.tailrace.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The archives and the launcher, with no servers. {@link DemoIT} runs the demo from the same archive. */
class DistributionIT {
    private static final String ICEBERG_FOLDER = "plugins/tailrace-iceberg-sink";
    private static final String OF_THE_WORKER = "(kafka-clients|connect-api|slf4j).*";
    private static final Pattern OF_ICEBERG =
            Pattern.compile("(org/apache/(iceberg|parquet|hadoop)|software/amazon|org/rocksdb)/.*");

    @TempDir
    static Path scratch;

    private static Path home;

    @BeforeAll
    static void unpack() throws Exception {
        home = Archives.unpack(scratch, Files.createDirectory(scratch.resolve("opt")));
    }

    @Test
    void nothingInItLeadsBackToTheCheckout() throws IOException {
        String checkout = Path.of("..").toRealPath() + "/";
        for (Path file : filesIn(home)) {
            assertThat(Files.isSymbolicLink(file)).as("%s is a link", file).isFalse();
            if (!file.toString().endsWith(".jar") && !file.startsWith(home.resolve("docs"))) {
                String text = Files.readString(file, ISO_8859_1);
                assertThat(text.contains(checkout + "cli")
                                || text.contains(checkout + "sandbox")
                                || text.contains(".m2/repository"))
                        .as("%s names the build's folders", file)
                        .isFalse();
            }
        }
    }

    @Test
    void eachUnitStartsTheLauncherWithASampleFileAndNamesAPage() throws IOException {
        for (String service : List.of("agent", "reconciler")) {
            assertThat(home.resolve("deploy/systemd/tailrace-" + service + ".service"))
                    .content()
                    .contains("/bin/tailrace %1$s --config /etc/tailrace/%1$s.properties".formatted(service))
                    .contains("/docs/getting-started/deploy.md");
            assertThat(home.resolve("deploy/config/" + service + ".properties")).isRegularFile();
        }
        assertThat(home.resolve("docs/getting-started/deploy.md")).isRegularFile();
    }

    @Test
    void theAgentsClassPathHasNothingOfTheReconcilerTheSinksOrTheSandbox() throws IOException {
        Path pathing = home.resolve("lib/agent/classpath.jar");
        try (JarFile jar = new JarFile(pathing.toFile())) {
            assertThat(jar.getManifest()
                            .getMainAttributes()
                            .getValue("Class-Path")
                            .split(" ", -1))
                    .allSatisfy(name -> assertThat(pathing.resolveSibling(name)).isRegularFile())
                    .anyMatch(name -> name.contains("kafka-clients"))
                    .noneMatch(name -> name.matches(
                            ".*(rocksdb|kafka-streams|reconciler|sink|sandbox|postgres|jedis|iceberg|hadoop).*"));
        }
    }

    @Test
    void thePluginArchiveHasEveryPluginsJarsOnceInOneFolderAndNothingOfIceberg() throws IOException {
        assertThat(jarsIn(Archives.PLUGIN))
                .containsExactlyInAnyOrderElementsOf(filesIn(home.resolve("plugins")).stream()
                        .filter(jar -> !jar.startsWith(home.resolve(ICEBERG_FOLDER)))
                        .map(jar -> jar.getFileName().toString())
                        .distinct()
                        .toList())
                .contains("tailrace-sink-postgres-" + Archives.VERSION + ".jar")
                .noneMatch(name -> name.matches(OF_THE_WORKER));
        for (Path jar : filesIn(home.resolve("plugins"))) {
            if (!jar.startsWith(home.resolve(ICEBERG_FOLDER))) {
                try (ZipFile classes = new ZipFile(jar.toFile())) {
                    assertThat(classes.stream()
                                    .map(ZipEntry::getName)
                                    .filter(OF_ICEBERG.asMatchPredicate())
                                    .limit(1))
                            .as("%s", jar)
                            .isEmpty();
                }
            }
        }
    }

    @Test
    void theIcebergArchiveHasItsPluginWithTheConverterAndTheTransformsAndNoOtherSink() throws IOException {
        List<String> jars = jarsIn(Archives.ICEBERG_PLUGIN);

        assertThat(jars)
                .contains(home.resolve(ICEBERG_FOLDER).toFile().list())
                .noneMatch(name -> name.matches(OF_THE_WORKER));
        assertThat(jars.stream().map(name -> name.replaceFirst("-\\d.*", "")))
                .doesNotHaveDuplicates()
                .contains("tailrace-sink-iceberg", "tailrace-schemas", "tailrace-smt", "jsqlparser")
                .contains("iceberg-core", "hadoop-common", "s3", "rocksdbjni")
                .doesNotContain("tailrace-sink-postgres", "java-driver-core");
    }

    /** All of them must lie in one folder that is named like the archive. */
    private static List<String> jarsIn(Path archive) throws IOException {
        String top = archive.getFileName().toString().replace(".zip", "/");
        try (ZipFile zip = new ZipFile(archive.toFile())) {
            List<String> jars = zip.stream()
                    .map(ZipEntry::getName)
                    .filter(name -> name.endsWith(".jar"))
                    .toList();
            assertThat(jars).allMatch(name -> name.startsWith(top) && name.lastIndexOf('/') < top.length());
            return jars.stream().map(name -> name.substring(top.length())).toList();
        }
    }

    /** The shell makes the names, since this JVM may have no locale either. Getting to the yaml's content is enough. */
    @Test
    void withNoLocaleTheAgentStillReadsPathsThatAreNotAscii() throws Exception {
        Run.Result agent = shell("""
                export LC_ALL=C
                dir="$2/$(printf 'gr\\303\\266\\303\\237e')"
                mkdir "$dir"
                trap 'rm -r "$dir"' EXIT
                echo 'cdc_enabled: false' > "$dir/cassandra.yaml"
                cp "$1/deploy/config/agent.properties" "$dir"
                CASSANDRA_CONF=$dir "$1/bin/tailrace" agent --config "$dir/agent.properties"
                """);

        assertThat(agent.onlyError()).contains("CDC is off in", "größe/cassandra.yaml");
    }

    @Test
    void anOlderJavaIsRefusedInWords() throws Exception {
        Run.Result agent = shell("""
                mkdir -p "$2/jdk/bin"
                echo 'JAVA_VERSION="11.0.24"' > "$2/jdk/release"
                install /dev/null "$2/jdk/bin/java"
                JAVA_HOME=$2/jdk "$1/bin/tailrace" --version
                """);

        assertThat(agent.onlyError()).contains("older than Java 17");
    }

    private static Run.Result shell(String script) throws IOException, InterruptedException {
        try (Run run = new Run(scratch, List.of("sh", "-ec", script, "sh", home.toString(), scratch.toString()))) {
            return run.finish();
        }
    }

    private static List<Path> filesIn(Path folder) throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            return paths.filter(path -> Files.isSymbolicLink(path) || Files.isRegularFile(path))
                    .toList();
        }
    }
}
