package io.tailrace.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.support.http.HttpCaller;
import io.tailrace.support.http.HttpCaller.Answer;
import io.tailrace.support.http.NoAnswerException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Base64;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gets a token when one is needed, and keeps it until shortly before it expires. Thread-safe. Kafka's own retriever is public only
 * from 4.1 on, and calls no URL that a system property of the worker does not list.
 */
final class OAuthTokens {
    private static final Logger LOG = LoggerFactory.getLogger(OAuthTokens.class);
    private static final String FORM = "application/x-www-form-urlencoded";
    private static final long RETRY_NANOS = Duration.ofSeconds(30).toNanos();

    /** Also the life of a token whose issuer states none. */
    private static final long LONGEST_LIFE_SECONDS = Duration.ofDays(1).toSeconds();

    private final OAuthSettings settings;
    private final HttpCaller http;
    private final LongSupplier nanos;
    private @Nullable String authorization;
    private long renewAt;
    private long expiresAt;

    OAuthTokens(OAuthSettings settings, HttpCaller http, LongSupplier nanos) {
        this.settings = settings;
        this.http = http;
        this.nanos = nanos;
    }

    /** The value of the header. Throws {@link RegistryUnavailableException} if there is no valid token to be had. */
    synchronized String authorization() {
        if (authorization != null && nanos.getAsLong() - renewAt < 0) {
            return authorization;
        }
        try {
            authorization = fetch();
        } catch (RegistryUnavailableException e) {
            long now = nanos.getAsLong();
            if (authorization == null || now - expiresAt >= 0) {
                throw e;
            }
            LOG.warn("Using the registry's last token until it expires. {}", e.getMessage());
            renewAt = now + Math.min(RETRY_NANOS, expiresAt - now);
        }
        return authorization;
    }

    /** The registry has refused it. Another thread may have replaced it already. */
    synchronized void discard(String refused) {
        if (refused.equals(authorization)) {
            authorization = null;
        }
    }

    private String fetch() {
        long asked = nanos.getAsLong();
        String plain = settings.clientId() + ":" + settings.clientSecret().value();
        String encoded = encode(settings.clientId()) + ":"
                + encode(settings.clientSecret().value());
        Answer answer = ask(encoded);
        if (isRefusal(answer) && !plain.equals(encoded)) {
            // RFC 6749 has the login encoded, but Confluent's clients send it plain, and not every issuer decodes it.
            answer = ask(plain);
        }
        String token = answer.json().path("access_token").asText("");
        if (!answer.isOk() || token.isEmpty() || !RegistrySettings.fitsAHeader(token)) {
            throw new RegistryUnavailableException(whyNoToken(answer));
        }
        long stated = answer.json().path("expires_in").asLong();
        long life = Duration.ofSeconds(stated > 0 ? Math.min(stated, LONGEST_LIFE_SECONDS) : LONGEST_LIFE_SECONDS)
                .toNanos();
        expiresAt = asked + life;
        renewAt = expiresAt - Math.min(settings.expiryBuffer().toNanos(), life / 2);
        return "Bearer " + token;
    }

    private Answer ask(String login) {
        String form = "grant_type=client_credentials"
                + (settings.scope().isEmpty() ? "" : "&scope=" + encode(settings.scope()));
        String basic = "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8));
        try {
            return http.send(
                    HttpCaller.request("POST", settings.issuer().toString(), basic, FORM, form.getBytes(UTF_8)));
        } catch (NoAnswerException e) {
            throw new RegistryUnavailableException(
                    e.explain(
                            "the token issuer", settings.address(), OAuthSettings.ISSUER, RegistrySettings.TLS_PREFIX),
                    e);
        }
    }

    /** Of the answer it quotes only OAuth's error code, since the rest may repeat the secret. */
    private String whyNoToken(Answer answer) {
        String code = answer.json().path("error").asText();
        String problem = "The token issuer at " + settings.address() + " gave no token for the schema registry (HTTP "
                + answer.status()
                + (code.matches("(invalid|unauthorized|unsupported|access)_[a-z_]{1,20}") ? ", " + code : "") + "). ";
        return problem
                + (isRefusal(answer)
                        ? "Check " + OAuthSettings.CLIENT_ID + ", " + OAuthSettings.CLIENT_SECRET + " and "
                                + OAuthSettings.SCOPE + "."
                        : "See its log, and check that " + OAuthSettings.ISSUER + " is its token endpoint.");
    }

    private static boolean isRefusal(Answer answer) {
        return answer.status() == 400 || answer.status() == 401 || answer.status() == 403;
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8);
    }
}
