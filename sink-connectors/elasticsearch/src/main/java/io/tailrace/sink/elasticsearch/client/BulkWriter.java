package io.tailrace.sink.elasticsearch.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.sink.common.spi.TargetUnavailableException;
import io.tailrace.sink.elasticsearch.documents.Mappings;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes to one index, in bulk requests of a bounded size, and inspects the answer to each item. */
public final class BulkWriter {
    /**
     * Changes nothing, since no document has its id. The server makes no missing index for a request in which one item
     * requires an alias, and would otherwise make one with guessed mappings.
     */
    private static final byte[] GUARD =
            "{\"update\":{\"_id\":\"~guard\",\"require_alias\":true}}\n{\"doc\":{}}\n".getBytes(UTF_8);

    /** The timeout is the wait for a shard that no node has, during which the task's other tables wait too. */
    private static final String PATH = "/_bulk?timeout=2s&filter_path=error,items.*.status,items.*.error";

    @SuppressWarnings("ArrayRecordComponent") // Items are never compared.
    private record Item(String verb, byte[] lines, Consumer<Reply> refused) {}

    private final ElasticsearchClient client;
    private final String index;

    private final List<Item> pending = new ArrayList<>();
    private long pendingBytes = GUARD.length;
    private boolean hadConflict;

    public BulkWriter(ElasticsearchClient client, String index) {
        this.client = client;
        this.index = index;
    }

    /** Monotonic: with an external version, the server refuses whatever is older than what it has seen. */
    public static ObjectNode versioned(String id, long version, @Nullable String routing) {
        ObjectNode target =
                Mappings.object().put("_id", id).put("version", version).put("version_type", "external_gte");
        return routing == null ? target : target.put("routing", routing);
    }

    /**
     * @param document null for a delete
     * @param refused takes an answer for which the item itself is to blame: a bad request, or its size
     */
    public void add(String verb, ObjectNode target, @Nullable String document, Consumer<Reply> refused) {
        byte[] lines =
                ("{\"" + verb + "\":" + target + "}\n" + (document == null ? "" : document + "\n")).getBytes(UTF_8);
        if (pendingBytes + lines.length > client.bulkBytes()) {
            flush();
        }
        pending.add(new Item(verb, lines, refused));
        pendingBytes += lines.length;
    }

    /** Returns whether every item so far has met the version that it expects. A row's conflict only means a later version. */
    public boolean flush() {
        if (!pending.isEmpty()) {
            send(pending);
            pending.clear();
            pendingBytes = GUARD.length;
        }
        return !hadConflict;
    }

    private void send(List<Item> items) {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        items.forEach(item -> body.writeBytes(item.lines()));
        body.writeBytes(GUARD);
        Reply reply = client.call("POST", IndexNames.path(index) + PATH, "application/x-ndjson", body.toByteArray());
        if (reply.status() == Reply.TOO_LARGE && items.size() == 1) {
            items.get(0).refused().accept(reply);
        } else if (reply.status() == Reply.TOO_LARGE) {
            send(items.subList(0, items.size() / 2));
            send(items.subList(items.size() / 2, items.size()));
        } else {
            inspect(items, reply.require("write to " + index).path("items"));
        }
    }

    /** If one item must wait, the whole batch comes again. */
    private void inspect(List<Item> items, JsonNode answers) {
        if (answers.size() != items.size() + 1) {
            throw new TargetUnavailableException("The server did not answer for every row sent to " + index + ".");
        }
        for (int i = 0; i < items.size(); i++) {
            JsonNode body = answers.get(i).path(items.get(i).verb());
            Reply answer = new Reply(body.path("status").asInt(), body);
            boolean wasAbsent =
                    answer.status() == Reply.NOT_FOUND && answer.errorType().isEmpty();
            if (answer.status() == Reply.CONFLICT) {
                hadConflict = true;
            } else if (answer.isRefusal()) {
                items.get(i).refused().accept(answer);
            } else if (!answer.isOk() && !wasAbsent) {
                throw answer.failure("write to " + index);
            }
        }
    }
}
