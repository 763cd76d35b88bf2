package io.tailrace.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The archives and the launcher, with no servers. {@link DemoIT} runs the demo from the same archive. */
class DistributionIT {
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
                    .noneMatch(
                            name -> name.matches(".*(rocksdb|kafka-streams|reconciler|sink|sandbox|postgres|jedis).*"));
        }
    }

    @Test
    void thePluginArchiveHasEveryPluginsJarsOnceInOneFolder() throws IOException {
        String top = "tailrace-connect-" + Archives.VERSION + "/";
        try (ZipFile zip = new ZipFile(Archives.PLUGIN.toFile())) {
            assertThat(zip.stream().map(ZipEntry::getName).filter(name -> name.endsWith(".jar")))
                    .containsExactlyInAnyOrderElementsOf(filesIn(home.resolve("plugins")).stream()
                            .map(jar -> top + jar.getFileName())
                            .distinct()
                            .toList())
                    .contains(top + "tailrace-sink-postgres-" + Archives.VERSION + ".jar")
                    .noneMatch(name -> name.matches(".*/(kafka-clients|connect-api|slf4j).*"));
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
