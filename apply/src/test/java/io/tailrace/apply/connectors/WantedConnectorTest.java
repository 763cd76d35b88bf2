package io.tailrace.apply.connectors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.apply.file.PipelineFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WantedConnectorTest {
    @TempDir
    Path scratch;

    private Map<String, String> config(SecretPolicy secrets, String type, String url, String... more)
            throws IOException {
        PipelineFile file = PipelineFile.read(Files.writeString(
                scratch.resolve("p.yaml"),
                "kafka: k:1\nregistry: http://r\nconnect: http://c\nsinks:\n  s:\n    type: " + type + "\n    url: "
                        + url + "\n    " + String.join("\n    ", more)));
        return WantedConnector.allOf(file, Deployment.of(file), secrets).get(0).config();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "postgres | postgresql://me:${env:P}@db:5432/x?sslmode=require | jdbc:postgresql://db:5432/x?sslmode=require | me | ${env:P}",
                "postgres | postgres://${env:U}:${file:/run/a@b:key}@db | jdbc:postgresql://db/ | ${env:U} | ${file:/run/a@b:key}",
                "postgres | jdbc:postgresql://db/x?user=me@corp | jdbc:postgresql://db/x?user=me@corp | |",
                "postgres | postgresql://m%C3%A9+x@corp@db/x | jdbc:postgresql://db/x | m\u00e9+x@corp |",
                "redis | rediss://:${file:/run/secrets/redis}@cache/2 | rediss://cache/2 | | ${directory:/run/secrets:redis}",
            })
    void aUrlsLoginGetsSettingsOfItsOwnAndReferencesStay(
            String type, String url, String address, String user, String password) throws IOException {
        Map<String, String> config = config(new SecretPolicy.ByWorker(), type, url);

        assertThat(config.get("connection.url")).isEqualTo(address);
        assertThat(config.get("connection.user")).isEqualTo(user);
        assertThat(config.get("connection.password")).isEqualTo(password);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "postgres | postgresql://me:hunter2@db/x | tables: a.b",
                "postgres | postgresql://db/x?password=hunter2 | tables: a.b",
                "postgres | postgresql://db/x | settings: {consumer.override.sasl.jaas.config: hunter2}",
                "elasticsearch | http://es | settings: {connection.api.key: hunter2}",
                "webhook | http://hook | secret: hunter2",
                "iceberg | s3://lake | settings: {iceberg.catalog.s3.secret-access-key: hunter2}",
                "iceberg | https://catalog | settings: {iceberg.catalog.credential: hunter2}",
            })
    void aSecretInClearIsStoredForTheWorkerOrElseRefused(String type, String url, String more) throws IOException {
        SecretFolder folder = new SecretFolder(Files.createDirectory(scratch.resolve("secrets")));

        Map<String, String> stored = config(new SecretPolicy.Stored(folder), type, url, more);

        assertThat(stored.toString()).doesNotContain("hunter2");
        assertThat(folder.fill(stored)).isEqualTo(config(new SecretPolicy.InClear(), type, url, more));
        assertThat(config(new SecretPolicy.Stored(folder), type, url, more)).isEqualTo(stored);
        assertThatThrownBy(() -> config(new SecretPolicy.ByWorker(), type, url, more))
                .hasMessageContaining("a secret in clear")
                .hasMessageNotContaining("hunter2");
    }

    @ParameterizedTest
    @CsvSource({
        "${A_LONG_NAME_OF_A_KEY}",
        "$A_LONG_NAME_OF_A_KEY",
        "${KEY:-a default that is long}",
        "${env.A_LONG_NAME_OF_A_KEY}"
    })
    void aShellsVariableIsNeverTakenForTheKey(String key) {
        assertThatThrownBy(() -> config(
                        new SecretPolicy.InClear(),
                        "postgres",
                        "postgresql://db/x",
                        "hash_key: " + key,
                        "tables: [{name: a.b, hash: c}]"))
                .hasMessageContaining("line 8")
                .hasMessageContaining("Write ${env:NAME}");
    }

    @Test
    void aUrlThatIsOneReferenceIsTakenApartWhereItIsFilledIn() throws IOException {
        Files.writeString(scratch.resolve("url"), "postgresql://me:p%40ss@db/x\n");

        assertThat(config(new SecretPolicy.InClear(), "postgres", "${file:url}"))
                .containsEntry("connection.password", "p@ss")
                .containsEntry("connection.url", "jdbc:postgresql://db/x");
    }

    @Test
    void tablesBecomeTopicsTargetsAndSelectionsAheadOfTheUsersTransforms() throws IOException {
        Map<String, String> config = config(
                new SecretPolicy.ByWorker(),
                "postgres",
                "postgresql://db/x",
                "tables: [web.*, {name: shop.orders, where: id > 0, target: sales}]",
                "settings: {transforms: mine, tasks: {max: 007}}");

        assertThat(Stream.of(
                                "web.a",
                                "web.b-0123abcd",
                                "shop.orders",
                                "shop.orders-0123abcd",
                                "shop.orders2",
                                "shopXorders",
                                "web2.a")
                        .filter(table -> ("cdc-rows." + table).matches(config.get("topics.regex"))))
                .containsExactly("web.a", "web.b-0123abcd", "shop.orders", "shop.orders-0123abcd");
        assertThat(config)
                .containsEntry("transforms", "select1,mine")
                .containsEntry("transforms.select1.tables", "shop.orders")
                .containsEntry("transforms.select1.where", "id > 0")
                .containsEntry("table.name.format.shop.orders", "${keyspace}.sales")
                .containsEntry("tasks.max", "007");
    }
}
