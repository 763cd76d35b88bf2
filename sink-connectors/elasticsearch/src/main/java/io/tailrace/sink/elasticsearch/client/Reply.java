package io.tailrace.sink.elasticsearch.client;

import com.fasterxml.jackson.databind.JsonNode;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.spi.TargetUnavailableException;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.connect.errors.ConnectException;

/** The answer to a request, or to one item of a bulk request. */
public record Reply(int status, JsonNode body) {
    public static final int BAD_REQUEST = 400;
    public static final int UNAUTHORIZED = 401;
    public static final int FORBIDDEN = 403;
    public static final int NOT_FOUND = 404;
    public static final int CONFLICT = 409;
    public static final int TOO_LARGE = 413;

    /** A block on writes, a closed index, no room for more shards, and a shard that no node has. */
    private static final Set<String> INDEX_ERRORS = Set.of(
            "cluster_block_exception",
            "index_closed_exception",
            "validation_exception",
            "unavailable_shards_exception",
            "no_shard_available_action_exception");

    /** A version that lacks a setting, and Elastic's Serverless, which keeps most for itself. */
    private static final Pattern NO_SUCH_SETTINGS = Pattern.compile(
            "unknown setting \\[([^]]+)]|Settings \\[([^]]+)] are not available when running in serverless mode");

    public boolean isOk() {
        return status / 100 == 2;
    }

    /** Whether the node or the whole cluster is unavailable. */
    boolean isOutage() {
        return (status == 408 || status == 429 || status >= 500) && !isIndexError();
    }

    /** Whether an index stands in the way, whatever the document. */
    boolean isIndexError() {
        return (INDEX_ERRORS.contains(errorType()) && !reasons().startsWith("blocked by: [SERVICE_UNAVAILABLE"))
                || reasons().startsWith("no write index is defined");
    }

    public boolean isNoIndex() {
        return errorType().equals("index_not_found_exception");
    }

    /** Whether the server refuses what was sent for its content, and would again. */
    public boolean isRefusal() {
        return status == BAD_REQUEST && !isIndexError();
    }

    /** The settings for which the request was refused because this server does not offer them. */
    public List<String> unavailableSettings() {
        Matcher named = NO_SUCH_SETTINGS.matcher(reasons());
        return isRefusal() && named.find()
                ? List.of(named.group(named.group(1) != null ? 1 : 2).split(",\\s*"))
                : List.of();
    }

    public String errorType() {
        return body.path("error").path("type").asText();
    }

    /** The server's words, outermost first. Those about a document quote its values: never log them. */
    public String reasons() {
        StringBuilder reasons = new StringBuilder();
        for (JsonNode error = body.path("error"); error.isObject(); error = error.path("caused_by")) {
            reasons.append(reasons.isEmpty() ? "" : ": ")
                    .append(error.path("reason").asText());
        }
        return reasons.toString();
    }

    /** Safe to log: the errors that it quotes are about an index. That of a missing shard quotes the request. */
    public String summary() {
        boolean isQuoted = isIndexError() && !errorType().contains("shard");
        return "HTTP " + status + (errorType().isEmpty() ? "" : ", " + errorType())
                + (isQuoted ? ": " + reasons() : "");
    }

    /** The body of a success. */
    public JsonNode require(String action) {
        if (!isOk()) {
            throw failure(action);
        }
        return body;
    }

    /** What to throw for an answer that no row is to blame for. */
    public RuntimeException failure(String action) {
        String problem = "Cannot " + action + " (" + summary() + ").";
        if (isOutage() || status == UNAUTHORIZED) {
            return new TargetUnavailableException(problem);
        }

        if ((status == FORBIDDEN && !isIndexError()) || errorType().equals("security_exception")) {
            return new TableBlockedException(
                    problem + " Grant the privileges read, write and manage on that index, or read alone for verify.");
        }
        return errorType().isEmpty()
                ? new ConnectException(problem + " Check that " + ElasticsearchSettings.URL
                        + " is the REST API of Elasticsearch or OpenSearch.")
                : new TableBlockedException(problem);
    }
}
