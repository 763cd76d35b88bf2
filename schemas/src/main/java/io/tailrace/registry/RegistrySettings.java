package io.tailrace.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.support.secrets.Tls;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.ValidString;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.types.Password;
import org.jspecify.annotations.Nullable;

/**
 * Where the registry is and how to log in to it, under the names that Confluent's clients use.
 *
 * @param tls null for the JVM's own, which {@code javax.net.ssl.*} configures
 * @param oauth null unless tokens come from an issuer
 * @param headers for each request to the registry
 */
public record RegistrySettings(
        List<Endpoint> endpoints,
        @Nullable SSLContext tls,
        @Nullable OAuthSettings oauth,
        Map<String, String> headers) {
    public static final String URL = "schema.registry.url";
    public static final String BASIC_SOURCE = "basic.auth.credentials.source";
    public static final String BASIC_USER_INFO = "basic.auth.user.info";
    public static final String BEARER_SOURCE = "bearer.auth.credentials.source";
    public static final String BEARER_TOKEN = "bearer.auth.token";

    static final String TLS_PREFIX = "schema.registry.";

    private static final String LOGICAL_CLUSTER = "bearer.auth.logical.cluster";
    private static final String IDENTITY_POOL = "bearer.auth.identity.pool.id";
    private static final Map<String, String> HEADERS =
            Map.of(LOGICAL_CLUSTER, "target-sr-cluster", IDENTITY_POOL, "Confluent-Identity-Pool-Id");

    /** One server. The URL has no credentials and no closing slash, so it is safe to print. */
    record Endpoint(String url, @Nullable String authorization) {
        @Override
        public String toString() {
            return url;
        }
    }

    /** Adds the registry's settings to a definition. */
    public static ConfigDef define(ConfigDef definition) {
        Tls.define(definition, TLS_PREFIX)
                .define(
                        URL,
                        ConfigDef.Type.STRING,
                        ConfigDef.NO_DEFAULT_VALUE,
                        (name, value) -> urls(String.valueOf(value)),
                        Importance.HIGH,
                        "The schema registry's URL, or a comma-separated list of URLs.")
                .define(
                        BASIC_SOURCE,
                        ConfigDef.Type.STRING,
                        "URL",
                        ValidString.in("URL", "USER_INFO"),
                        Importance.LOW,
                        "Where basic authentication credentials come from: the URL, or USER_INFO for " + BASIC_USER_INFO
                                + ".")
                .define(
                        BASIC_USER_INFO,
                        ConfigDef.Type.PASSWORD,
                        null,
                        Importance.MEDIUM,
                        "The credentials for the schema registry, as user:password.")
                .define(
                        BEARER_SOURCE,
                        ConfigDef.Type.STRING,
                        "STATIC_TOKEN",
                        ValidString.in("STATIC_TOKEN", OAuthSettings.SOURCE),
                        Importance.LOW,
                        "Where the bearer token comes from. Setting " + OAuthSettings.ISSUER + " implies "
                                + OAuthSettings.SOURCE + ".")
                .define(
                        BEARER_TOKEN,
                        ConfigDef.Type.PASSWORD,
                        null,
                        Importance.MEDIUM,
                        "A bearer token for the registry.");
        return OAuthSettings.define(definition)
                .define(
                        LOGICAL_CLUSTER,
                        ConfigDef.Type.STRING,
                        null,
                        Importance.LOW,
                        "For a token on Confluent Cloud, the registry's cluster id.")
                .define(
                        IDENTITY_POOL,
                        ConfigDef.Type.STRING,
                        null,
                        Importance.LOW,
                        "For a token on Confluent Cloud, the identity pool's id.");
    }

    /**
     * Reads the registry's settings out of a map, which may hold others too.
     *
     * @throws ConfigException if they are wrong
     */
    public static RegistrySettings of(Map<String, ?> settings) {
        Map<String, Object> values = define(new ConfigDef()).parse(settings);
        String userInfo = secret(values.get(BASIC_USER_INFO));
        String token = secret(values.get(BEARER_TOKEN));
        if (!userInfo.isEmpty() && !token.isEmpty()) {
            throw new ConfigException("Set " + BASIC_USER_INFO + " or " + BEARER_TOKEN + ", not both.");
        }
        OAuthSettings oauth = OAuthSettings.of(values);
        if (oauth != null && !(userInfo + token).isEmpty()) {
            throw new ConfigException("Set " + (token.isEmpty() ? BASIC_USER_INFO : BEARER_TOKEN) + " or "
                    + OAuthSettings.ISSUER + ", not both.");
        }
        if ((!userInfo.isEmpty() || "USER_INFO".equals(values.get(BASIC_SOURCE))) && !userInfo.contains(":")) {
            throw new ConfigException("Set " + BASIC_USER_INFO + " to user:password.");
        }
        if (!fitsAHeader(token)) {
            throw new ConfigException("Set " + BEARER_TOKEN + " to the token alone, in ASCII and without spaces.");
        }
        List<Endpoint> endpoints = new ArrayList<>();
        for (URI url : urls(String.valueOf(values.get(URL)))) {
            String login = userInfo.isEmpty() ? url.getUserInfo() : userInfo;
            String basic = login == null ? null : "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8));
            String port = url.getPort() < 0 ? "" : ":" + url.getPort();
            String path = url.getRawPath().replaceFirst("/+$", "");
            endpoints.add(new Endpoint(
                    url.getScheme() + "://" + url.getHost() + port + path,
                    token.isEmpty() ? basic : "Bearer " + token));
        }
        return new RegistrySettings(
                List.copyOf(endpoints),
                Tls.hasStore(values, TLS_PREFIX) ? Tls.context(values, TLS_PREFIX) : null,
                oauth,
                headers(values));
    }

    private static Map<String, String> headers(Map<String, Object> values) {
        Map<String, String> headers = new HashMap<>();
        HEADERS.forEach((name, header) -> {
            if (values.get(name) instanceof String id && !id.isEmpty()) {
                if (!fitsAHeader(id)) {
                    throw new ConfigException("Write " + name + " in ASCII and without spaces.");
                }
                headers.put(header, id);
            }
        });
        return Map.copyOf(headers);
    }

    static boolean fitsAHeader(String text) {
        return text.chars().allMatch(c -> c > ' ' && c < 127);
    }

    static boolean isHttp(URI url) {
        return ("http".equalsIgnoreCase(url.getScheme()) || "https".equalsIgnoreCase(url.getScheme()))
                && url.getHost() != null
                && url.getPort() <= 65_535;
    }

    /** The settings to check when the registry refuses the login. */
    String loginNames() {
        return oauth == null
                ? BASIC_USER_INFO + " or " + BEARER_TOKEN
                : OAuthSettings.CLIENT_ID + " and " + OAuthSettings.SCOPE + ", and that the registry trusts the issuer";
    }

    private static String secret(@Nullable Object value) {
        return value == null ? "" : ((Password) value).value();
    }

    private static List<URI> urls(String list) {
        List<URI> urls = new ArrayList<>();
        for (String text : list.split(",", -1)) {
            try {
                URI url = new URI(text.strip());
                if (!isHttp(url) || url.getRawQuery() != null) {
                    throw badUrl();
                }
                urls.add(url);
            } catch (URISyntaxException e) {
                throw badUrl(); // The cause would show the URL, and a password in it.
            }
        }
        return urls;
    }

    private static ConfigException badUrl() {
        return new ConfigException(
                "Write " + URL + " as http://host:port or https://host:port, with a path if needed.");
    }
}
