package io.tailrace.sink.webhook;

import io.tailrace.sink.common.settings.SinkSettings;
import io.tailrace.support.secrets.Tls;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** The webhook sink's settings. Those that can hold a secret throw {@link ConfigException} without quoting it. */
final class WebhookSettings extends SinkSettings {
    static final String URL = "connection.url";
    static final String SECRET = "secret";
    static final String AUTHORIZATION = "connection.authorization";
    static final String TIMEOUT = "connection.timeout.ms";

    /** A task notices only between two writes that it has lost a partition, so a write should be one request. */
    private static final int BATCH_EVENTS = 100;

    WebhookSettings(Map<String, String> settings) {
        super(definition(), settings);
    }

    static ConfigDef definition() {
        ConfigDef definition = shared(BATCH_EVENTS)
                .define(
                        URL,
                        ConfigDef.Type.PASSWORD,
                        ConfigDef.NO_DEFAULT_VALUE,
                        Importance.HIGH,
                        "The http or https URL to post to. Logs show only its host, since its path can hold a token.")
                .define(
                        SECRET,
                        ConfigDef.Type.PASSWORD,
                        ConfigDef.NO_DEFAULT_VALUE,
                        Importance.HIGH,
                        "Key that signs each request: whsec_ and at least 24 random bytes in base64. To rotate it, give the old and the new one, separated by a space.")
                .define(
                        AUTHORIZATION,
                        ConfigDef.Type.PASSWORD,
                        null,
                        Importance.LOW,
                        "Value of the Authorization header, such as Bearer and a token, for a gateway that needs one.")
                .define(
                        TIMEOUT,
                        ConfigDef.Type.LONG,
                        15_000L,
                        ConfigDef.Range.between(1, 120_000),
                        Importance.LOW,
                        "How long the receiver may take for its whole answer. After that, the request is sent again.");
        return Tls.define(definition, "");
    }

    @Override
    public boolean takesEvents() {
        return true;
    }

    URI url() {
        try {
            URI url = new URI(text(URL));
            if (url.getRawUserInfo() != null) {
                throw new ConfigException(URL + " cannot hold a login. Set " + AUTHORIZATION
                        + " to Basic, a space, and user:password in base64.");
            }
            if (String.valueOf(url.getScheme()).matches("(?i)https?")
                    && url.getHost() != null
                    && url.getPort() <= 0xffff) {
                return url;
            }
        } catch (URISyntaxException e) {
            throw new ConfigException(URL + " is not a URL: " + e.getReason() + ". Write a space as %20.");
        }
        throw new ConfigException(URL + " must have the form https://host:port/path, with no _ in the host's name.");
    }

    @Nullable
    SSLContext tls(URI url) {
        if (url.getScheme().equalsIgnoreCase("https")) {
            return Tls.context(values(), "");
        }
        if (!originalsWithPrefix("ssl.").isEmpty()) {
            throw new ConfigException("The ssl.* settings need https:// in " + URL + ". http:// is not encrypted.");
        }
        return null;
    }

    Signer signer() {
        return new Signer(text(SECRET));
    }

    Optional<String> authorization() {
        if (!text(AUTHORIZATION).matches("[ -~]*")) {
            throw new ConfigException(AUTHORIZATION + " must be one line of ASCII.");
        }
        return Optional.of(text(AUTHORIZATION)).filter(value -> !value.isEmpty());
    }

    Duration timeout() {
        return Duration.ofMillis(getLong(TIMEOUT));
    }

    private String text(String name) {
        return Objects.requireNonNullElse(secret(name), "").strip();
    }
}
