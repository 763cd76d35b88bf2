package io.tailrace.sink.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.contract.Connector;
import io.tailrace.sink.iceberg.storage.FolderStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.io.FileIO;
import org.apache.kafka.common.config.ConfigValue;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
@EnabledIf(
        value = "io.tailrace.sink.iceberg.SeaweedServer#isInstalled",
        disabledReason = "SeaweedFS's weed is not on the PATH")
class S3IT {
    private static SeaweedServer s3;

    @BeforeAll
    static void start(@TempDir Path data) throws IOException {
        s3 = new SeaweedServer(data);
    }

    @AfterAll
    static void stop() {
        s3.close();
    }

    private abstract static class InS3 extends CommitContract {
        final String prefix = "s3://lake/" + UUID.randomUUID();

        @BeforeEach
        void logIn() {
            s3.properties().forEach((name, value) -> settings.put("iceberg.catalog." + name, value));
        }

        @Test
        void oldFilesAreDeleted() {
            settings.put("snapshot.retention.ms", "0");
            writes.write(200);
            Connector connector = startAndSettle();
            List<String> first =
                    files().stream().map(task -> task.file().location()).toList();
            writes.write(400);
            settle(connector);
            // On a clock that leaps, a rewrite would be too old to commit.
            connector.runUntil(() -> assertThat(files())
                    .noneMatch(task -> first.contains(task.file().location())));
            FileIO io = table().io();
            connector.runUntil(() -> {
                broker.pass(Duration.ofMinutes(1));
                assertThat(first).noneMatch(file -> io.newInputFile(file).exists());
            });
            assertMirrored();
        }
    }

    @Nested
    class AsAFolder extends InS3 {
        @BeforeEach
        void useFolder() {
            settings.put("connection.url", prefix);
        }

        @Test
        void aVersionIsMadeOnlyOnce() {
            try (FolderStore store = FolderStore.of(prefix, s3.properties())) {
                assertThat(store.create(prefix + "/v1", "first")).isTrue();
                assertThat(store.create(prefix + "/v1", "the second")).isFalse();
                assertThat(store.io().newInputFile(prefix + "/v1").getLength()).isEqualTo("first".length());
            }
        }

        @Test
        void aWrongLoginIsRefusedWithoutBeingShown() {
            settings.put("iceberg.catalog.s3.secret-access-key", "not-the-secret");

            assertThat(new IcebergSinkConnector().validate(settings).configValues())
                    .flatExtracting(ConfigValue::errorMessages)
                    .singleElement()
                    .asString()
                    .contains("403")
                    .doesNotContain("not-the-secret");
        }
    }

    @Nested
    class BehindARestCatalog extends InS3 {
        private RestCatalog catalog;

        @BeforeEach
        void startCatalog() throws Exception {
            catalog = new RestCatalog(folder, prefix, s3.properties());
            settings.put("connection.url", catalog.url());
        }

        @Override
        void stopServers() throws Exception {
            catalog.close();
        }
    }
}
