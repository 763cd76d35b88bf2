package io.tailrace.sink.elasticsearch.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.sink.common.settings.SinkSettings;
import io.tailrace.support.secrets.Tls;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Range;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** The sink's settings. Those that Confluent's sink has too have its names. */
public final class ElasticsearchSettings extends SinkSettings {
    public static final String URL = "connection.url";
    public static final String USER = "connection.username";
    public static final String PASSWORD = "connection.password";
    static final String API_KEY = "connection.api.key";
    public static final String INDEX_NAME = "index.name.format";
    static final String BULK_BYTES = "bulk.size.bytes";
    static final String READ_TIMEOUT = "read.timeout.ms";
    private static final String TLS_PREFIX = "elastic.https.";

    public ElasticsearchSettings(Map<String, String> settings) {
        super(definition(), settings);
    }

    public static ConfigDef definition() {
        ConfigDef definition = shared();
        // The other sinks keep their deletes on disk, and can afford a longer default.
        ConfigDef.ConfigKey retention =
                Objects.requireNonNull(definition.configKeys().remove(DELETE_RETENTION));
        return Tls.define(definition, TLS_PREFIX)
                .define(
                        DELETE_RETENTION,
                        retention.type,
                        Duration.ofHours(1).toMillis(),
                        retention.validator,
                        retention.importance,
                        retention.documentation
                                + " Sets index.gc_deletes of new indices or, if given explicitly, of all. Uses the server's heap.")
                .define(
                        URL,
                        ConfigDef.Type.STRING,
                        ConfigDef.NO_DEFAULT_VALUE,
                        parsedBy(ElasticsearchSettings::parseUrls, "http(s)://host:port, with commas between several"),
                        Importance.HIGH,
                        "Comma-separated list of URLs of the cluster's REST API. The next is used when one fails.")
                .define(USER, ConfigDef.Type.STRING, null, Importance.HIGH, "User name for basic authentication.")
                .define(PASSWORD, ConfigDef.Type.PASSWORD, null, Importance.HIGH, "Password of that user.")
                .define(API_KEY, ConfigDef.Type.PASSWORD, null, Importance.HIGH, "Encoded API key, instead of a user.")
                .define(
                        INDEX_NAME,
                        ConfigDef.Type.STRING,
                        "${keyspace}.${table}",
                        parsedBy(IndexNames::parse, "text with ${keyspace}, ${table} or ${topic}"),
                        Importance.MEDIUM,
                        "Template of each table's index or alias name. The result is converted to lower case. For one table, set index.name.format.<keyspace>.<table>.")
                .define(
                        BULK_BYTES,
                        ConfigDef.Type.INT,
                        5 * 1024 * 1024,
                        Range.atLeast(1),
                        Importance.LOW,
                        "Maximum size of a bulk request, in bytes. A larger row is sent alone.")
                .define(
                        READ_TIMEOUT,
                        ConfigDef.Type.INT,
                        60_000,
                        Range.atLeast(1),
                        Importance.LOW,
                        "Timeout of a request, after which the server counts as unavailable.");
    }

    /** No message repeats the text, which may hold a password. */
    private static List<String> parseUrls(String text) {
        return Stream.of(text.split(",", -1))
                .map(url -> url.strip().replaceFirst("/+$", ""))
                .map(ElasticsearchSettings::checked)
                .toList();
    }

    private static String checked(String url) {
        if (url.contains("@")) {
            throw new ConfigException("A URL holds a login. Move it to " + USER + " and " + PASSWORD + ".");
        }
        try {
            URI uri = new URI(url);
            if (url.matches("https?://[^?#]+") && uri.getHost() != null && uri.getPort() <= 0xffff) {
                return url;
            }
        } catch (URISyntaxException e) {
            // It is refused below, like any other of the wrong form.
        }
        throw new ConfigException("Write each URL as http://host:port or https://host:port, with or without a path.");
    }

    List<String> urls() {
        return parseUrls(getString(URL));
    }

    /** The Authorization header. Throws {@link ConfigException} if the settings make none, or two. */
    @Nullable
    String authorization() {
        String user = getString(USER);
        String password = secret(PASSWORD);
        String key = secret(API_KEY);
        if ((user == null) != (password == null) || (user != null && key != null)) {
            throw new ConfigException("Set either both " + USER + " and " + PASSWORD + ", or " + API_KEY + " alone.");
        }
        if (key != null && !key.matches("[A-Za-z0-9+/_=-]+")) {
            throw new ConfigException(API_KEY + " is not base64. Give the value that the server calls \"encoded\".");
        }
        if (user != null) {
            return "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
        }
        return key == null ? null : "ApiKey " + key;
    }

    SSLContext tls() {
        return Tls.context(values(), TLS_PREFIX);
    }

    public void requireTlsIsUsed() {
        if (!originalsWithPrefix(TLS_PREFIX).isEmpty() && urls().stream().anyMatch(url -> url.startsWith("http:"))) {
            throw new ConfigException(
                    "The " + TLS_PREFIX + "* settings need https:// in " + URL + ". http:// is not encrypted.");
        }
    }

    /** Whether the user has chosen it. Otherwise what an index has may stay. */
    public boolean setsDeleteRetention() {
        return originals().containsKey(DELETE_RETENTION);
    }

    public IndexNames indexNames() {
        return new IndexNames(getString(INDEX_NAME), byTable(INDEX_NAME));
    }
}
