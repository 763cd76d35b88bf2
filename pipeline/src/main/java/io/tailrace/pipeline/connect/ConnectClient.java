package io.tailrace.pipeline.connect;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.errors.UnavailableException;
import io.tailrace.support.http.HttpCaller;
import io.tailrace.support.http.NoAnswerException;
import io.tailrace.support.secrets.Tls;
import io.tailrace.support.settings.Settings;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** Reads Kafka Connect's REST API. It changes nothing there. */
public final class ConnectClient {
    public static final String URL = "connect.url";
    public static final String USER_INFO = "connect.basic.auth.user.info";

    private static final String PREFIX = "connect.";
    private static final Duration DEADLINE = Duration.ofSeconds(20);
    private static final int MAX_BYTES = 64 << 20;

    /** @param type sink, source, converter, transformation and so on */
    public record Plugin(String className, String type, String version) {}

    private final String url;
    private final @Nullable String authorization;
    private final HttpCaller http;

    private ConnectClient(Settings settings) {
        url = settings.string(URL).replaceFirst("/+$", "");
        String login = settings.has(USER_INFO) ? settings.secret(USER_INFO) : null;
        if (login != null && !login.contains(":")) {
            throw settings.problem(USER_INFO, "must be user:password.");
        }
        authorization = login == null ? null : "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8));
        http = new HttpCaller(settings.tls(PREFIX), DEADLINE, MAX_BYTES);
    }

    /** Empty if {@value #URL} is not set. */
    public static Optional<ConnectClient> of(Settings settings) {
        return settings.has(URL) ? Optional.of(new ConnectClient(settings)) : Optional.empty();
    }

    /** Adds the client's settings to a definition. */
    public static ConfigDef define(ConfigDef definition) {
        return Tls.define(
                definition
                        .define(
                                URL,
                                ConfigDef.Type.STRING,
                                null,
                                ConnectClient::checkUrl,
                                Importance.MEDIUM,
                                "The URL of a Connect worker's REST API, which commands use to find the sinks.")
                        .define(
                                USER_INFO,
                                ConfigDef.Type.PASSWORD,
                                null,
                                Importance.LOW,
                                "The credentials for Connect's REST API, as user:password."),
                PREFIX);
    }

    /** It holds no credentials, so it is safe to print. */
    public String url() {
        return url;
    }

    /** Every connector of the cluster, by name. */
    public List<ConnectorInfo> connectors() {
        JsonNode all = get("/connectors?expand=info&expand=status");
        if (!all.isObject()) {
            throw notConnect();
        }
        return all.propertyStream()
                .map(entry -> ConnectorInfo.of(entry.getKey(), entry.getValue()))
                .sorted(Comparator.comparing(ConnectorInfo::name))
                .toList();
    }

    /** What the worker that answers has installed: connectors, converters and transforms. */
    public List<Plugin> plugins() {
        JsonNode all = get("/connector-plugins?connectorsOnly=false");
        if (!all.isArray()) {
            throw notConnect();
        }
        return all.valueStream()
                .map(plugin -> new Plugin(
                        plugin.path("class").asText(),
                        plugin.path("type").asText(),
                        plugin.path("version").asText()))
                .toList();
    }

    private JsonNode get(String path) {
        HttpCaller.Answer answer;
        try {
            answer = http.get(url + path, authorization);
        } catch (NoAnswerException e) {
            throw new UnavailableException(e.explain("Connect", url, URL, PREFIX), e);
        }
        return switch (answer.status()) {
            case 200 -> answer.json();
            case 401, 403 ->
                throw new SetupException("Connect at " + url + " refuses the login. Check " + USER_INFO + ".");
            case 404 -> throw notConnect();
            default ->
                throw new UnavailableException("Connect at " + url + " answers with HTTP " + answer.status()
                        + ". See the worker's log, and try again.");
        };
    }

    private SetupException notConnect() {
        return new SetupException("What answers at " + url + " is not Connect's REST API. Correct " + URL + ".");
    }

    private static void checkUrl(String name, @Nullable Object value) {
        if (value == null) {
            return;
        }
        String remedy = "Write one URL, as http://host:port or https://host:port, and a login in " + USER_INFO + ".";
        try {
            URI url = new URI((String) value);
            if (!String.valueOf(url.getScheme()).matches("(?i)https?")
                    || url.getHost() == null
                    || url.getPort() > 65_535
                    || url.getUserInfo() != null
                    || url.getRawQuery() != null
                    || url.getRawFragment() != null) {
                throw new ConfigException(remedy);
            }
        } catch (URISyntaxException e) {
            throw new ConfigException(remedy);
        }
    }
}
