package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.pipeline.config.PipelineSettings;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Keeps the manual and the sample files in step with the code. */
class ManualTest {
    private static final String REGENERATE = "mvn -q -Dquick -pl it -am test -Dtest=ManualTest -Dregenerate";
    private static final String MARK = "<!-- The rest is generated from the code: " + REGENERATE + " -->\n";
    private static final Path REFERENCE = Path.of("../docs/reference/settings.md");
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]*))?\\)");

    @Test
    void theSettingsReferenceIsWhatTheCodeDefines() throws Exception {
        String page = Files.readString(REFERENCE);
        assertThat(page).contains(MARK);
        String expected = page.substring(0, page.indexOf(MARK)) + MARK + SettingsReference.generate();
        if (System.getProperty("regenerate") != null) {
            Files.writeString(REFERENCE, expected);
        }

        assertThat(REFERENCE)
                .as("docs/reference/settings.md is out of date. Run: %s", REGENERATE)
                .hasContent(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "config/agent, agent.config.AgentSettings",
        "config/reconciler, reconciler.ReconcilerSettings",
        "config/tailrace, agent.config.AgentSettings",
        "docker/agent, agent.config.AgentSettings",
        "docker/reconciler, reconciler.ReconcilerSettings"
    })
    void aSampleFileIsValidWithItsCommentedSettingsToo(String sample, String settings, @TempDir Path scratch)
            throws Exception {
        String uncommented = Files.readString(Path.of("../deploy/" + sample + ".properties"))
                .replaceAll("(?m)^#(?=[a-z])", "")
                .replaceAll("\\$\\{env:\\w+}", "secret");
        Path file = Files.writeString(scratch.resolve("sample.properties"), uncommented);

        assertThat(PipelineSettings.load(file, SettingsReference.definition(settings))
                        .topicPrefix())
                .isEqualTo("cdc");
    }

    @Test
    void everyLinkLeadsToAFileAndItsHeading() throws IOException {
        List<String> broken = new ArrayList<>();
        try (Stream<Path> docs =
                Files.walk(Path.of("../docs")).filter(page -> page.toString().endsWith(".md"))) {
            for (Path page : Stream.concat(
                            Stream.of("../README.md", "../CHANGELOG.md", "../CONTRIBUTING.md")
                                    .map(Path::of),
                            docs)
                    .toList()) {
                for (MatchResult link :
                        LINK.matcher(Files.readString(page)).results().toList()) {
                    Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                    if (!Files.exists(target)
                            || (link.group(2) != null && !anchors(target).contains(link.group(2)))) {
                        broken.add(page.getFileName() + ": " + link.group());
                    }
                }
            }
        }
        assertThat(broken).isEmpty();
    }

    @Test
    void everyMessageThatTroubleshootingQuotesIsInTheCode() throws IOException {
        String page = Files.readString(Path.of("../docs/troubleshooting.md"));
        List<String> quoted = page.substring(0, page.indexOf("## Messages from other products"))
                .lines()
                .filter(line -> line.startsWith("| `"))
                .flatMap(row -> Deploy.find("`([^`]+)`", row.substring(0, row.indexOf(" | "))).stream())
                .toList();
        List<String> sources = mainSources();

        assertThat(quoted).isNotEmpty();
        assertThat(quoted)
                .filteredOn(message -> sources.stream()
                        .noneMatch(source -> Stream.of(message.split(" … ", -1)).allMatch(source::contains)))
                .as("messages in docs/troubleshooting.md whose fixed parts no class has")
                .isEmpty();
    }

    /** The text of each file, without comments, and with adjacent string literals joined. */
    private static List<String> mainSources() throws IOException {
        List<String> sources = new ArrayList<>();
        Files.walkFileTree(Path.of(".."), new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes) {
                return Stream.of(".git", "target", "test").anyMatch(directory::endsWith)
                        ? FileVisitResult.SKIP_SUBTREE
                        : FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                if (file.toString().endsWith(".java")) {
                    sources.add(Files.readString(file).replaceAll("(?m)^ *(/?\\*|//).*|\"\\s*\\+\\s*\"", ""));
                }
                return FileVisitResult.CONTINUE;
            }
        });
        return sources;
    }

    private static List<String> anchors(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.matches("#+ .*"))
                .map(line -> line.replaceAll("^#+ |[^\\w -]", "").replace(' ', '-'))
                .map(anchor -> anchor.toLowerCase(Locale.ROOT))
                .toList();
    }
}
