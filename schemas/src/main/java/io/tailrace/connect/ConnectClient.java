package io.tailrace.connect;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.config.Settings;
import io.tailrace.config.Tls;
import io.tailrace.core.CertificateFault;
import io.tailrace.core.SetupException;
import io.tailrace.http.BoundedCall;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** Reads Kafka Connect's REST API. It changes nothing there, and each failure is a {@link SetupException}. */
public final class ConnectClient {
    public static final String URL = "connect.url";
    public static final String USER_INFO = "connect.basic.auth.user.info";

    private static final String PREFIX = "connect.";
    private static final BoundedCall CALL = new BoundedCall(Duration.ofSeconds(20), 64 << 20);
    private static final ObjectMapper JSON = new ObjectMapper();

    /** @param type sink, source, converter, transformation and so on */
    public record Plugin(String className, String type, String version) {}

    private final String url;
    private final @Nullable String authorization;
    private final HttpClient http;

    private ConnectClient(Settings settings) {
        url = settings.string(URL).replaceFirst("/+$", "");
        String login = settings.has(USER_INFO) ? settings.secret(USER_INFO) : null;
        if (login != null && !login.contains(":")) {
            throw settings.problem(USER_INFO, "must be user:password.");
        }
        authorization = login == null ? null : "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8));
        http = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .connectTimeout(Duration.ofSeconds(3))
                .sslContext(settings.tls(PREFIX))
                .build();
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
                                "A Connect worker's REST API, through which commands find the sinks.")
                        .define(
                                USER_INFO,
                                ConfigDef.Type.PASSWORD,
                                null,
                                Importance.LOW,
                                "The user:password of that API."),
                PREFIX);
    }

    /** It holds no credentials, so it is safe to print. */
    public String url() {
        return url;
    }

    /** Every connector of the cluster, by name. */
    public List<Connector> connectors() {
        JsonNode all = get("/connectors?expand=info&expand=status");
        if (!all.isObject()) {
            throw notConnect();
        }
        return all.propertyStream()
                .map(entry -> Connector.of(entry.getKey(), entry.getValue()))
                .sorted(Comparator.comparing(Connector::name))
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
        HttpRequest.Builder request =
                HttpRequest.newBuilder(URI.create(url + path)).header("Accept", "application/json");
        if (authorization != null) {
            request.header("Authorization", authorization);
        }
        try {
            HttpResponse<String> response = CALL.send(http, request.build());
            return switch (response.statusCode()) {
                case 200 -> JSON.readTree(response.body());
                case 401, 403 ->
                    throw new SetupException("Connect at " + url + " refuses the login. Check " + USER_INFO + ".");
                case 404 -> throw notConnect();
                default ->
                    throw new SetupException("Connect at " + url + " answers with HTTP " + response.statusCode()
                            + ". See the worker's log, and try again.");
            };
        } catch (JsonProcessingException e) {
            throw notConnect(); // The cause would quote the answer, which may hold passwords.
        } catch (IOException e) {
            String reason = e instanceof ConnectException ? "no connection" : String.valueOf(e.getMessage());
            throw new SetupException(
                    CertificateFault.of(e)
                            .map(fault -> "Connect at " + url + " is not trusted: " + fault + ". Check " + URL + " and "
                                    + PREFIX + "ssl.*.")
                            .orElse("Cannot reach Connect at " + url + " (" + reason + "). Start it, or correct " + URL
                                    + "."),
                    e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SetupException("Interrupted while waiting for Connect.", e);
        }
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
