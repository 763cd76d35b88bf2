package io.tailrace.support.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Calls JSON APIs, with limits on the time and the size of the whole answer. It follows no redirect. Thread-safe. */
public final class HttpCaller {
    public static final String JSON = "application/json";

    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(3);
    private static final ObjectMapper MAPPER = new ObjectMapper();

    @SuppressWarnings("ArrayRecordComponent") // Answers are not compared, and can be too large to copy.
    public record Answer(int status, HttpHeaders headers, byte[] body) {
        public boolean isOk() {
            return status / 100 == 2;
        }

        public String text() {
            return new String(body, UTF_8);
        }

        /** A missing node if the body is something else, such as a proxy's page. */
        public JsonNode json() {
            try {
                return MAPPER.readTree(body);
            } catch (IOException e) {
                return MissingNode.getInstance();
            }
        }
    }

    private final @Nullable SSLContext tls;
    private final Duration deadline;
    private final int maxBytes;
    private @Nullable HttpClient client;

    /** @param tls null for the JVM's defaults */
    public HttpCaller(@Nullable SSLContext tls, Duration deadline, int maxBytes) {
        this.tls = tls;
        this.deadline = deadline;
        this.maxBytes = maxBytes;
    }

    /** @param body null for none */
    public static HttpRequest request(
            String method, String url, @Nullable String authorization, String type, byte @Nullable [] body) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url)).header("Accept", JSON);
        if (authorization != null) {
            request.header("Authorization", authorization);
        }
        if (body == null) {
            return request.method(method, BodyPublishers.noBody()).build();
        }
        return request.header("Content-Type", type)
                .method(method, BodyPublishers.ofByteArray(body))
                .build();
    }

    public Answer get(String url, @Nullable String authorization) throws NoAnswerException {
        return send(request("GET", url, authorization, JSON, null));
    }

    /** An interrupt ends the call, and stays set. */
    public Answer send(HttpRequest request) throws NoAnswerException {
        // A request's own timeout ends with the headers, and would let a stalled body hold the caller for ever.
        Future<HttpResponse<byte[]>> call = client().sendAsync(request, info -> new LimitedBody(maxBytes));
        try {
            HttpResponse<byte[]> response = call.get(deadline.toNanos(), TimeUnit.NANOSECONDS);
            return new Answer(response.statusCode(), response.headers(), response.body());
        } catch (TimeoutException e) {
            throw new NoAnswerException(new HttpTimeoutException("Waited for " + deadline));
        } catch (ExecutionException e) {
            throw new NoAnswerException(e.getCause() instanceof IOException cause ? cause : e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new NoAnswerException(e);
        } finally {
            // Closes the connection of a call that is still under way.
            call.cancel(true);
        }
    }

    /** A client costs a thread, so it is made at the first call. */
    private synchronized HttpClient client() {
        if (client == null) {
            HttpClient.Builder builder =
                    HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(CONNECT_TIMEOUT);
            client = (tls == null ? builder : builder.sslContext(tls)).build();
        }
        return client;
    }
}
