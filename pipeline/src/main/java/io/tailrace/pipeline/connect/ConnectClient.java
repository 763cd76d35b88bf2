package io.tailrace.pipeline.connect;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.support.clocks.Deadline;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.errors.UnavailableException;
import io.tailrace.support.http.HttpCaller;
import io.tailrace.support.http.NoAnswerException;
import io.tailrace.support.secrets.Tls;
import io.tailrace.support.settings.Settings;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** Calls Kafka Connect's REST API. */
public final class ConnectClient {
    public static final String URL = "connect.url";
    public static final String USER_INFO = "connect.basic.auth.user.info";

    public static final String SECRETS_DIR = "connect.secrets.dir";

    private static final String PREFIX = "connect.";
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Duration REBALANCE = Duration.ofMinutes(1);
    private static final Duration PAUSE = Duration.ofMillis(200);
    private static final Duration DEADLINE = Duration.ofSeconds(30);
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
                                "The credentials for Connect's REST API, as user:password.")
                        .define(
                                SECRETS_DIR,
                                ConfigDef.Type.STRING,
                                null,
                                Importance.LOW,
                                "A folder that the workers' directory provider reads under the same path. tailrace apply stores the sinks' secrets there, and tailrace verify reads them."),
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

    /** Has a worker try the settings, on the target too. Returns what is wrong, by the name of the setting. */
    public Map<String, String> validate(String className, Map<String, String> config) {
        HttpCaller.Answer answer = send("PUT", "/connector-plugins/" + className + "/config/validate", config);
        String message = answer.json().path("message").asText();
        if (message.contains("Failed to find any class")) {
            return Map.of(
                    "connector.class",
                    "The worker lacks " + className
                            + ". Add the distribution's plugins folder to its plugin.path, and restart it.");
        }
        if (!answer.isOk() && !message.isEmpty()) {
            return Map.of("", message);
        }
        Map<String, String> problems = new TreeMap<>();
        require(answer)
                .path("configs")
                .valueStream()
                .map(each -> each.path("value"))
                .forEach(value -> value.path("errors")
                        .forEach(
                                error -> problems.putIfAbsent(value.path("name").asText(), error.asText())));
        return problems;
    }

    /** Creates the connector, or replaces its settings. */
    public void put(String name, Map<String, String> config) {
        change("PUT", name, "/config", config);
    }

    /** Replaces a sink's settings, and has it read its topics from their start under the new ones. One that did not run stays stopped. */
    public void putAndRewind(ConnectorInfo sink, Map<String, String> config) {
        rewind(sink, "DELETE", null, () -> put(sink.name(), config));
    }

    /** The same without new settings. */
    public void rewind(ConnectorInfo sink) {
        rewind(sink, "DELETE", null, () -> {});
    }

    /** The same for one topic. */
    public void rewind(ConnectorInfo sink, String topic, int partitions) {
        ObjectNode body = JSON.createObjectNode();
        ArrayNode offsets = body.putArray("offsets");
        for (int partition = 0; partition < partitions; partition++) {
            offsets.addObject()
                    .putNull("offset")
                    .putObject("partition")
                    .put("kafka_topic", topic)
                    .put("kafka_partition", partition);
        }
        rewind(sink, "PATCH", body, () -> {});
    }

    private void rewind(ConnectorInfo sink, String method, @Nullable Object body, Runnable beforeResuming) {
        change("PUT", sink.name(), "/stop", null);
        try {
            // Kafka refuses that until the tasks have left their group.
            Deadline deadline = Deadline.after(REBALANCE);
            HttpCaller.Answer answer = send(method, pathOf(sink.name()) + "/offsets", body);
            while (!answer.isOk() && !deadline.hasPassed()) {
                LockSupport.parkNanos(PAUSE.toNanos());
                answer = send(method, pathOf(sink.name()) + "/offsets", body);
            }
            if (!answer.isOk()) {
                throw new SetupException("Connect does not reset the offsets of " + sink + ": "
                        + answer.json().path("message").asText());
            }
            beforeResuming.run();
        } finally {
            if (!sink.state().matches("PAUSED|STOPPED")) {
                change("PUT", sink.name(), "/resume", null);
            }
        }
    }

    public void pause(String name) {
        change("PUT", name, "/pause", null);
    }

    public void resume(String name) {
        change("PUT", name, "/resume", null);
    }

    public void delete(String name) {
        change("DELETE", name, "", null);
    }

    public void restartFailed(String name) {
        change("POST", name, "/restart?includeTasks=true&onlyFailed=true", null);
    }

    /** The first line of the trace of each of its tasks that has failed, and of its own. */
    public List<String> failures(String name) {
        return send("GET", pathOf(name) + "/status", null).json().findValuesAsText("trace").stream()
                .flatMap(trace -> trace.lines().limit(1))
                .distinct()
                .toList();
    }

    private void change(String method, String name, String resource, @Nullable Map<String, String> body) {
        HttpCaller.Answer answer = send(method, pathOf(name) + resource, body);
        if (answer.status() == 400) {
            throw new SetupException("Connect refuses " + name + ": "
                    + answer.json().path("message").asText());
        }
        if (answer.status() != 404 || method.equals("PUT")) {
            require(answer);
        }
    }

    private static String pathOf(String connector) {
        return "/connectors/" + URLEncoder.encode(connector, UTF_8).replace("+", "%20");
    }

    private JsonNode get(String path) {
        return require(send("GET", path, null));
    }

    /** A worker answers 409 while it shares out tasks. */
    private HttpCaller.Answer send(String method, String path, @Nullable Object body) {
        byte[] bytes = body == null ? null : JSON.valueToTree(body).toString().getBytes(UTF_8);
        Deadline deadline = Deadline.after(REBALANCE);
        while (true) {
            try {
                HttpCaller.Answer answer =
                        http.send(HttpCaller.request(method, url + path, authorization, HttpCaller.JSON, bytes));
                if (answer.status() == 401 || answer.status() == 403) {
                    throw new SetupException("Connect at " + url + " refuses the login. Check " + USER_INFO + ".");
                }
                if (answer.status() != 409 || deadline.hasPassed()) {
                    return answer;
                }
            } catch (NoAnswerException e) {
                throw new UnavailableException(e.explain("Connect", url, URL, PREFIX), e);
            }
            LockSupport.parkNanos(PAUSE.toNanos());
        }
    }

    private JsonNode require(HttpCaller.Answer answer) {
        if (answer.status() == 404) {
            throw notConnect();
        }
        if (!answer.isOk()) {
            throw new UnavailableException("Connect at " + url + " answers with HTTP " + answer.status()
                    + ". See the worker's log, and try again.");
        }
        return answer.json();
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
