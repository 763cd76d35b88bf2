package io.tailrace.registry;

import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.types.Password;
import org.jspecify.annotations.Nullable;

/**
 * How to get tokens for the registry with OAuth's client credentials grant.
 *
 * @param scope empty for none
 */
record OAuthSettings(URI issuer, String clientId, Password clientSecret, String scope, Duration expiryBuffer) {
    static final String SOURCE = "OAUTHBEARER";
    static final String ISSUER = "bearer.auth.issuer.endpoint.url";
    static final String CLIENT_ID = "bearer.auth.client.id";
    static final String CLIENT_SECRET = "bearer.auth.client.secret";
    static final String SCOPE = "bearer.auth.scope";

    private static final String EXPIRY_BUFFER = "bearer.auth.cache.expiry.buffer.seconds";

    static ConfigDef define(ConfigDef definition) {
        return definition
                .define(
                        ISSUER,
                        ConfigDef.Type.STRING,
                        null,
                        Importance.MEDIUM,
                        "For OAuth, the URL of the token endpoint.")
                .define(CLIENT_ID, ConfigDef.Type.STRING, null, Importance.MEDIUM, "For OAuth, the client's id.")
                .define(
                        CLIENT_SECRET,
                        ConfigDef.Type.PASSWORD,
                        null,
                        Importance.MEDIUM,
                        "For OAuth, the client's secret.")
                .define(SCOPE, ConfigDef.Type.STRING, null, Importance.LOW, "For OAuth, the scope to ask for.")
                .define(
                        EXPIRY_BUFFER,
                        ConfigDef.Type.INT,
                        300,
                        ConfigDef.Range.atLeast(0),
                        Importance.LOW,
                        "For OAuth, how long before its expiry a token is renewed. At most half of its life is used for that.");
    }

    /** Null if the settings ask for no OAuth. */
    static @Nullable OAuthSettings of(Map<String, Object> values) {
        if (!SOURCE.equals(values.get(RegistrySettings.BEARER_SOURCE))
                && Stream.of(ISSUER, CLIENT_ID, CLIENT_SECRET)
                        .allMatch(name -> text(values, name).isEmpty())) {
            return null;
        }
        return new OAuthSettings(
                url(required(values, ISSUER)),
                required(values, CLIENT_ID),
                new Password(required(values, CLIENT_SECRET)),
                text(values, SCOPE),
                Duration.ofSeconds((Integer) Objects.requireNonNull(values.get(EXPIRY_BUFFER))));
    }

    /** The issuer's URL without its query, which may hold a key. */
    String address() {
        return issuer.toString().replaceFirst("\\?.*", "");
    }

    private static String required(Map<String, Object> values, String name) {
        if (text(values, name).isEmpty()) {
            throw new ConfigException("Set " + name + " too, which OAuth needs.");
        }
        return text(values, name);
    }

    private static String text(Map<String, Object> values, String name) {
        return values.get(name) instanceof Password secret ? secret.value() : Objects.toString(values.get(name), "");
    }

    private static URI url(String text) {
        ConfigException wrong = new ConfigException("Write " + ISSUER + " as https://host/path, with the login in "
                + CLIENT_ID + " and " + CLIENT_SECRET + ".");
        try {
            URI url = new URI(text);
            if (!RegistrySettings.isHttp(url) || url.getUserInfo() != null) {
                throw wrong;
            }
            return url;
        } catch (URISyntaxException e) {
            throw wrong; // The cause would show the URL, and a secret in it.
        }
    }
}
