package io.tailrace.sink.elasticsearch.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.sink.common.rows.JsonRows;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.spi.TargetUnavailableException;
import io.tailrace.sink.elasticsearch.documents.Mappings;
import io.tailrace.support.http.Failover;
import io.tailrace.support.http.HttpCaller;
import io.tailrace.support.http.NoAnswerException;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Sends requests to one node until it fails, and then to the next. Every request of the sink is safe to repeat. */
public final class ElasticsearchClient {
    /** From 9.2 on, Elasticsearch leaves vectors out of the sources that it returns, unless this is false. */
    private static final String EXCLUDE_VECTORS = "_source_exclude_vectors";

    private final Failover<String> urls;
    private final @Nullable String authorization;
    private final HttpCaller http;
    private final int bulkBytes;
    private volatile boolean mayExcludeVectors = true;

    public ElasticsearchClient(ElasticsearchSettings settings) {
        urls = new Failover<>(settings.urls(), TargetUnavailableException.class);
        authorization = settings.authorization();
        Duration timeout = Duration.ofMillis(settings.getInt(ElasticsearchSettings.READ_TIMEOUT));
        http = new HttpCaller(settings.tls(), timeout, Integer.MAX_VALUE);
        bulkBytes = settings.getInt(ElasticsearchSettings.BULK_BYTES);
    }

    public int bulkBytes() {
        return bulkBytes;
    }

    /** Throws {@link TargetUnavailableException} if every node is down, failing or too busy, or refuses the login. */
    public Reply send(String method, String path, @Nullable JsonNode body) {
        byte[] json = body == null ? null : body.toString().getBytes(UTF_8);
        return call(method, path, HttpCaller.JSON, json);
    }

    /** Sends to an index or an alias. */
    public Reply send(String method, String index, String path, @Nullable JsonNode body) {
        return send(method, IndexNames.path(index) + path, body);
    }

    /**
     * Another task may have been first, which is as good. A setting that is given by its whole name is left out if the server
     * does not offer it.
     *
     * @param remedy for a definition that the server refuses
     * @return whether this call created it
     */
    public boolean create(String index, ObjectNode definition, String remedy) {
        Reply reply = send("PUT", index, "?timeout=2s", definition);
        if (definition.get("settings") instanceof ObjectNode settings
                && reply.unavailableSettings().stream().anyMatch(settings::has)) {
            settings.remove(reply.unavailableSettings());
            return create(index, definition, remedy);
        }
        if (!reply.isRefusal()) {
            reply.require("create the index " + index);
        } else if (!reply.errorType().equals("resource_already_exists_exception")) {
            throw new TableBlockedException(
                    "The server will not create the index " + index + " (" + reply.reasons() + "). " + remedy);
        }
        return reply.isOk();
    }

    /** The documents that exist, by id, with their sources. It sees every write at once, and needs no refresh. */
    public Map<String, JsonNode> get(String index, Collection<String> ids, Function<String, @Nullable String> routing) {
        Map<String, JsonNode> found = new HashMap<>();
        if (ids.isEmpty()) {
            return found;
        }
        ObjectNode request = Mappings.object();
        for (String id : ids) {
            ObjectNode wanted = request.withArrayProperty("docs").addObject().put("_id", id);
            Optional.ofNullable(routing.apply(id)).ifPresent(value -> wanted.put("routing", value));
        }
        String action = "read the index " + index;
        JsonNode documents = getWhole(index, request).require(action).path("docs");
        if (documents.size() != ids.size()) {
            throw new TargetUnavailableException("The server did not answer for every row read from " + index + ".");
        }
        for (JsonNode document : documents) {
            Reply item = new Reply(Reply.BAD_REQUEST, document);
            if (document.has("error") && !item.isNoIndex()) {
                throw item.failure(action);
            }
            if (document.path("found").asBoolean()) {
                found.put(document.path("_id").asText(), document);
            }
        }
        return found;
    }

    private Reply getWhole(String index, ObjectNode request) {
        if (mayExcludeVectors) {
            Reply reply = send("POST", index, "/_mget?" + EXCLUDE_VECTORS + "=false", request);
            if (!reply.isRefusal() || !reply.reasons().contains(EXCLUDE_VECTORS)) {
                return reply;
            }
            mayExcludeVectors = false;
        }
        return send("POST", index, "/_mget", request);
    }

    Reply call(String method, String path, String type, byte @Nullable [] body) {
        return urls.call(url -> sendTo(url, HttpCaller.request(method, url + path, authorization, type, body)));
    }

    private Reply sendTo(String url, HttpRequest request) {
        try {
            HttpCaller.Answer answer = http.send(request);
            Reply reply = new Reply(answer.status(), JsonRows.parseOrMissing(answer.body()));
            if (reply.isOutage()) {
                throw new TargetUnavailableException(url + " is unavailable (" + reply.summary() + ").");
            }
            // Passwords are rotated, and a cluster refuses valid logins while it recovers its security index.
            if (reply.status() == Reply.UNAUTHORIZED) {
                throw new TargetUnavailableException("The server at " + url + " refuses the login. Check "
                        + ElasticsearchSettings.USER + " and " + ElasticsearchSettings.PASSWORD + ", or "
                        + ElasticsearchSettings.API_KEY + ".");
            }
            return reply;
        } catch (NoAnswerException e) {
            if (e.getCause() instanceof HttpTimeoutException late && !(late instanceof HttpConnectTimeoutException)) {
                throw new TargetUnavailableException(
                        url + " did not answer within " + ElasticsearchSettings.READ_TIMEOUT + ".");
            }
            throw new TargetUnavailableException(
                    e.explain("the server", url, ElasticsearchSettings.URL, "elastic.https."));
        }
    }
}
