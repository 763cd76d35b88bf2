package io.tailrace.sink.elasticsearch.client;

import com.fasterxml.jackson.databind.JsonNode;
import io.tailrace.sink.common.spi.TargetUnavailableException;
import io.tailrace.support.http.Failover;
import io.tailrace.support.http.HttpCaller;
import io.tailrace.support.http.NoAnswerException;
import java.net.http.HttpRequest;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** Sends requests to one node until it fails, and then to the next. Every request of the sink is safe to repeat. */
public final class ElasticsearchClient {
    private final Failover<String> urls;
    private final @Nullable String authorization;
    private final HttpCaller http;
    private boolean wasAccepted;

    public ElasticsearchClient(ElasticsearchSettings settings) {
        urls = new Failover<>(settings.urls(), TargetUnavailableException.class);
        authorization = settings.authorization();
        http = new HttpCaller(settings.tls(), settings.readTimeout(), Integer.MAX_VALUE);
    }

    /** Throws {@link TargetUnavailableException} if every node is down, failing or too busy. */
    public Reply send(String method, String path, @Nullable JsonNode body) {
        return send(
                method,
                path,
                HttpCaller.JSON,
                body == null ? null : body.toString().getBytes(StandardCharsets.UTF_8));
    }

    Reply sendLines(String path, byte[] lines) {
        return send("POST", path, "application/x-ndjson", lines);
    }

    private Reply send(String method, String path, String type, byte @Nullable [] body) {
        return urls.call(url -> sendTo(url, HttpCaller.request(method, url + path, authorization, type, body)));
    }

    private Reply sendTo(String url, HttpRequest request) {
        try {
            HttpCaller.Answer answer = http.send(request);
            Reply reply = Reply.parse(answer.status(), answer.body());
            // While its security index is being recovered, a cluster refuses valid logins.
            if (reply.isOutage() || (wasAccepted && reply.status() == Reply.UNAUTHORIZED)) {
                throw new TargetUnavailableException(url + " takes no requests now (" + reply.summary() + ").");
            }
            wasAccepted |= reply.isOk();
            return reply;
        } catch (NoAnswerException e) {
            throw new TargetUnavailableException(
                    e.explain("the server", url, ElasticsearchSettings.URL, "elastic.https."));
        }
    }
}
