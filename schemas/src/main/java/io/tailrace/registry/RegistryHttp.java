package io.tailrace.registry;

import com.fasterxml.jackson.databind.JsonNode;
import io.tailrace.registry.RegistrySettings.Endpoint;
import io.tailrace.support.http.Failover;
import io.tailrace.support.http.HttpCaller;
import io.tailrace.support.http.HttpCaller.Answer;
import io.tailrace.support.http.NoAnswerException;
import java.net.http.HttpRequest;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Sends requests to the registry, moving on to its next URL and waiting longer after each passing failure. */
final class RegistryHttp {
    private static final Duration DEADLINE = Duration.ofSeconds(15);
    private static final String MEDIA_TYPE = "application/vnd.schemaregistry.v1+json";
    private static final long FIRST_BACKOFF_MILLIS = 100;
    private static final int MAX_MESSAGE_CHARS = 500;

    /** The schema of a table with thousands of columns takes a few megabytes. */
    private static final int MAX_BYTES = 32 << 20;

    record Reply(String url, int status, JsonNode body) {
        int errorCode() {
            return body.path("error_code").asInt();
        }

        boolean isDenial() {
            return status == 401 || status == 403;
        }

        String message() {
            String message = body.path("message").asText().replaceAll("\\s+", " ");
            return "HTTP " + status + (message.isEmpty() ? "" : ", ")
                    + message.substring(0, Math.min(message.length(), MAX_MESSAGE_CHARS));
        }
    }

    private final Failover<Endpoint> endpoints;
    private final HttpCaller http;
    private final Map<String, String> headers;
    private final @Nullable OAuthTokens tokens;

    RegistryHttp(RegistrySettings settings) {
        this(settings, new HttpCaller(settings.tls(), DEADLINE, MAX_BYTES));
    }

    RegistryHttp(RegistrySettings settings, HttpCaller http) {
        this.http = http;
        this.headers = settings.headers();
        this.tokens = settings.oauth() == null ? null : new OAuthTokens(settings.oauth(), http, System::nanoTime);
        this.endpoints = new Failover<>(settings.endpoints(), RegistryUnavailableException.class);
    }

    /** A POST if there is a body, else a GET. Every request of the registry's API is safe to repeat. */
    Reply send(String path, @Nullable JsonNode body, int retries) {
        return send(body == null ? "GET" : "POST", path, body, retries);
    }

    Reply send(String method, String path, @Nullable JsonNode body, int retries) {
        try {
            for (int round = 0; ; round++) {
                try {
                    return endpoints.call(endpoint -> sendTo(endpoint, method, path, body));
                } catch (RegistryUnavailableException e) {
                    if (round == retries) {
                        throw e;
                    }
                    Thread.sleep(FIRST_BACKOFF_MILLIS << round);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RegistryUnavailableException("Interrupted while waiting for the schema registry.", e);
        }
    }

    private Reply sendTo(Endpoint endpoint, String method, String path, @Nullable JsonNode body) {
        byte[] bytes = body == null ? null : body.toString().getBytes(StandardCharsets.UTF_8);
        Answer answer;
        try {
            answer =
                    sendWithLogin(endpoint, HttpCaller.request(method, endpoint.url() + path, null, MEDIA_TYPE, bytes));
        } catch (NoAnswerException e) {
            throw new RegistryUnavailableException(
                    e.explain(
                            "the schema registry",
                            endpoint.toString(),
                            RegistrySettings.URL,
                            RegistrySettings.TLS_PREFIX),
                    e);
        }
        Reply reply = new Reply(endpoint.url(), answer.status(), answer.json());
        if (reply.status() >= 500 || reply.status() == 408 || reply.status() == 429) {
            throw new RegistryUnavailableException(
                    "The schema registry at " + endpoint + " is failing (" + reply.message() + "). See its log.");
        }
        return reply;
    }

    /** A token may be revoked, or expire early by the registry's clock, so one that is refused is replaced, once. */
    private Answer sendWithLogin(Endpoint endpoint, HttpRequest request) throws NoAnswerException {
        if (tokens == null) {
            return sendAs(endpoint.authorization(), request);
        }
        String authorization = tokens.authorization();
        Answer answer = sendAs(authorization, request);
        if (answer.status() != 401) {
            return answer;
        }
        tokens.discard(authorization);
        return sendAs(tokens.authorization(), request);
    }

    private Answer sendAs(@Nullable String authorization, HttpRequest request) throws NoAnswerException {
        HttpRequest.Builder whole = HttpRequest.newBuilder(request, (name, value) -> true);
        headers.forEach(whole::header);
        return http.send((authorization == null ? whole : whole.header("Authorization", authorization)).build());
    }
}
