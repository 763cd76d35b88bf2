package io.tailrace.sink.elasticsearch.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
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

    private final ElasticsearchClient cluster;
    private final String index;
    private final int maxBytes;
    private final List<Item> pending = new ArrayList<>();
    private long pendingBytes = GUARD.length;

    public BulkWriter(ElasticsearchClient cluster, String index, int maxBytes) {
        this.cluster = cluster;
        this.index = index;
        this.maxBytes = maxBytes;
    }

    /** Monotonic: with an external version, the server refuses whatever is older than what it has seen. */
    public static ObjectNode versioned(String id, long version, @Nullable String routing) {
        ObjectNode target =
                Mappings.object().put("_id", id).put("version", version).put("version_type", "external_gte");
        return routing == null ? target : target.put("routing", routing);
    }

    /**
     * @param document null for a delete
     * @param refused takes an answer for which the item itself is to blame: a bad request, a conflict, or its size
     */
    public void add(String verb, ObjectNode target, @Nullable String document, Consumer<Reply> refused) {
        byte[] lines =
                ("{\"" + verb + "\":" + target + "}\n" + (document == null ? "" : document + "\n")).getBytes(UTF_8);
        if (pendingBytes + lines.length > maxBytes) {
            flush();
        }
        pending.add(new Item(verb, lines, refused));
        pendingBytes += lines.length;
    }

    public void flush() {
        if (!pending.isEmpty()) {
            send(pending);
            pending.clear();
            pendingBytes = GUARD.length;
        }
    }

    private void send(List<Item> items) {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        items.forEach(item -> body.writeBytes(item.lines()));
        body.writeBytes(GUARD);
        Reply reply = cluster.sendLines(IndexNames.path(index) + PATH, body.toByteArray());
        if (reply.status() == Reply.TOO_LARGE) {
            divide(items);
            return;
        }
        JsonNode answers = reply.require("write to " + index).path("items");
        if (answers.size() != items.size() + 1) {
            throw new TargetUnavailableException("The server did not answer for every row sent to " + index + ".");
        }
        for (int i = 0; i < items.size(); i++) {
            JsonNode answer = answers.get(i).path(items.get(i).verb());
            inspect(items.get(i), new Reply(answer.path("status").asInt(), answer));
        }
    }

    private void divide(List<Item> items) {
        if (items.size() == 1) {
            items.get(0).refused().accept(new Reply(Reply.TOO_LARGE, MissingNode.getInstance()));
        } else {
            send(items.subList(0, items.size() / 2));
            send(items.subList(items.size() / 2, items.size()));
        }
    }

    /** If one item must wait, the whole batch comes again. */
    private void inspect(Item item, Reply answer) {
        boolean wasAbsent =
                answer.status() == Reply.NOT_FOUND && answer.errorType().isEmpty();
        if (answer.isRefusal() || answer.status() == Reply.CONFLICT) {
            item.refused().accept(answer);
        } else if (!answer.isOk() && !wasAbsent) {
            throw answer.failure("write to " + index);
        }
    }
}
