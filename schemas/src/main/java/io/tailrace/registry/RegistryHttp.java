package io.tailrace.registry;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.tailrace.core.CertificateFault;
import io.tailrace.http.BoundedCall;
import io.tailrace.registry.RegistrySettings.Endpoint;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.nio.channels.UnresolvedAddressException;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Sends requests to the registry, moving on to its next URL and waiting longer after each passing failure. */
final class RegistryHttp {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String MEDIA_TYPE = "application/vnd.schemaregistry.v1+json";
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(3);
    private static final long FIRST_BACKOFF_MILLIS = 100;
    private static final int MAX_MESSAGE_CHARS = 500;

    /** The schema of a table with thousands of columns takes a few megabytes. */
    static final BoundedCall LIMITS = new BoundedCall(Duration.ofSeconds(15), 32 << 20);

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

    private final List<Endpoint> endpoints;
    private final @Nullable SSLContext tls;
    private final BoundedCall call;
    private volatile int current;
    private @Nullable HttpClient client;

    RegistryHttp(RegistrySettings settings, BoundedCall call) {
        this.call = call;
        this.endpoints = settings.endpoints();
        this.tls = settings.tls();
    }

    /** A POST if there is a body, else a GET. Every request of the registry's API is safe to repeat. */
    Reply send(String path, @Nullable JsonNode body, int retries) {
        return send(body == null ? "GET" : "POST", path, body, retries);
    }

    Reply send(String method, String path, @Nullable JsonNode body, int retries) {
        try {
            for (int round = 0; ; round++) {
                try {
                    return sendToAny(method, path, body);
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

    private Reply sendToAny(String method, String path, @Nullable JsonNode body) throws InterruptedException {
        int first = current;
        for (int tried = 0; ; tried++) {
            int index = (first + tried) % endpoints.size();
            try {
                Reply reply = sendTo(endpoints.get(index), method, path, body);
                current = index;
                return reply;
            } catch (RegistryUnavailableException e) {
                if (tried == endpoints.size() - 1) {
                    throw e;
                }
            }
        }
    }

    private Reply sendTo(Endpoint endpoint, String method, String path, @Nullable JsonNode body)
            throws InterruptedException {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(endpoint.url() + path))
                .header("Accept", MEDIA_TYPE + ", application/json");
        if (endpoint.authorization() != null) {
            request.header("Authorization", endpoint.authorization());
        }
        if (body == null) {
            request.method(method, HttpRequest.BodyPublishers.noBody());
        } else {
            request.header("Content-Type", MEDIA_TYPE)
                    .method(method, HttpRequest.BodyPublishers.ofString(body.toString()));
        }
        HttpResponse<String> response;
        try {
            response = call.send(client(), request.build());
        } catch (IOException e) {
            throw new RegistryUnavailableException(explain(endpoint, e), e);
        }
        Reply reply = new Reply(endpoint.url(), response.statusCode(), parse(response.body()));
        if (reply.status() >= 500 || reply.status() == 408 || reply.status() == 429) {
            throw new RegistryUnavailableException(
                    "The schema registry at " + endpoint + " is failing (" + reply.message() + "). See its log.");
        }
        return reply;
    }

    private synchronized HttpClient client() {
        if (client == null) {
            HttpClient.Builder builder =
                    HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(CONNECT_TIMEOUT);
            client = (tls == null ? builder : builder.sslContext(tls)).build();
        }
        return client;
    }

    private static JsonNode parse(String body) {
        try {
            return JSON.readTree(body);
        } catch (JsonProcessingException e) {
            return MissingNode.getInstance();
        }
    }

    private static String explain(Endpoint endpoint, IOException failure) {
        String remedy = ". Check " + RegistrySettings.URL + " and " + RegistrySettings.TLS_PREFIX + "ssl.*.";
        return CertificateFault.of(failure)
                .map(fault -> "The schema registry at " + endpoint + " is not trusted: " + fault + remedy)
                .orElse("Cannot reach the schema registry at " + endpoint + " (" + reason(failure) + ")"
                        + (failure instanceof SSLException
                                ? remedy
                                : ". Start it, or correct " + RegistrySettings.URL + "."));
    }

    private static String reason(IOException failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof UnresolvedAddressException) {
                return "unknown host";
            }
        }
        if (failure instanceof HttpTimeoutException) {
            return "no answer in time";
        }
        return failure instanceof ConnectException
                ? "connection refused"
                : String.valueOf(failure.getMessage()).replaceAll("\\s+", " ");
    }
}
