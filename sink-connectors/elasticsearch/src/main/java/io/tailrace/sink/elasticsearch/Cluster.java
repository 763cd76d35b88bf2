package io.tailrace.sink.elasticsearch;

import com.fasterxml.jackson.databind.JsonNode;
import io.tailrace.sink.common.TargetUnavailableException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Sends requests to one node until it fails, and then to the next. Every request of the sink is safe to repeat. */
final class Cluster {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);

    private final List<String> urls;
    private final @Nullable String authorization;
    private final Duration timeout;
    private final HttpClient client;
    private int current;
    private boolean wasAccepted;

    Cluster(ElasticsearchSettings settings) {
        urls = settings.urls();
        authorization = settings.authorization();
        timeout = settings.readTimeout();
        client = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .connectTimeout(CONNECT_TIMEOUT)
                .sslContext(settings.tls())
                .build();
    }

    /** Throws {@link TargetUnavailableException} if every node is away, failing or too busy. */
    Reply send(String method, String path, @Nullable JsonNode body) {
        return send(
                method,
                path,
                "application/json",
                body == null ? BodyPublishers.noBody() : BodyPublishers.ofString(body.toString()));
    }

    Reply sendLines(String path, byte[] lines) {
        return send("POST", path, "application/x-ndjson", BodyPublishers.ofByteArray(lines));
    }

    private Reply send(String method, String path, String contentType, BodyPublisher body) {
        HttpRequest.Builder request = HttpRequest.newBuilder()
                .method(method, body)
                .header("Content-Type", contentType)
                .header("Accept", "application/json");
        if (authorization != null) {
            request.header("Authorization", authorization);
        }
        for (int tried = 1; ; tried++) {
            String url = urls.get(current);
            try {
                return sendTo(url, request.uri(URI.create(url + path)).build());
            } catch (TargetUnavailableException e) {
                current = (current + 1) % urls.size();
                if (tried == urls.size()) {
                    throw e;
                }
            }
        }
    }

    private Reply sendTo(String url, HttpRequest request) {
        // A request's own timeout ends with the headers, and would let a stalled body hold the task for ever.
        Future<HttpResponse<byte[]>> answer = client.sendAsync(request, BodyHandlers.ofByteArray());
        try {
            HttpResponse<byte[]> response = answer.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
            Reply reply = Reply.parse(response.statusCode(), response.body());
            // While its security index is being recovered, a cluster refuses valid logins.
            if (reply.isOutage() || (wasAccepted && reply.status() == Reply.UNAUTHORIZED)) {
                throw new TargetUnavailableException(url + " takes no requests now (" + reply.summary() + ").");
            }
            wasAccepted |= reply.isOk();
            return reply;
        } catch (ExecutionException e) {
            throw new TargetUnavailableException("Cannot reach " + url + " " + explain(e));
        } catch (TimeoutException e) {
            throw new TargetUnavailableException(
                    url + " did not answer within " + ElasticsearchSettings.READ_TIMEOUT + ".");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TargetUnavailableException("Interrupted while waiting for " + url + ".");
        } finally {
            answer.cancel(true);
        }
    }

    private static String explain(ExecutionException failure) {
        Throwable cause = failure.getCause();
        return cause instanceof SSLException
                ? "over TLS (" + cause.getMessage() + "). Check the URL's scheme and host, and elastic.https.ssl.*."
                : "(" + cause + "). Start the server, or correct " + ElasticsearchSettings.URL + ".";
    }
}
