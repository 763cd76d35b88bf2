package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** What {@code mvn package} leaves in {@code cli/target}. */
final class Archives {
    static final String VERSION = System.getProperty("tailrace.version");
    static final Path HOME = Path.of(System.getProperty("tailrace.home")).normalize();
    static final Path PLUGIN = HOME.resolveSibling("tailrace-connect-" + VERSION + ".zip");
    static final Path ICEBERG_PLUGIN = HOME.resolveSibling("tailrace-connect-iceberg-" + VERSION + ".zip");

    private Archives() {}

    /** Unpacks the distribution in an empty folder with the system's tar, and returns its one top folder. */
    static Path unpack(Path scratch, Path into) throws IOException, InterruptedException {
        String top = "tailrace-" + VERSION;
        String archive = HOME.resolveSibling(top + ".tar.gz").toString();
        try (Run tar = new Run(scratch, List.of("tar", "-xzf", archive, "-C", into.toString()))) {
            assertThat(tar.finish().assertStatus(0).err()).isEmpty();
        }
        assertThat(into.toFile().list()).containsExactly(top);
        return into.resolve(top);
    }
}
