package io.tailrace.sink.elasticsearch.index;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.sink.elasticsearch.client.BulkWriter;
import io.tailrace.sink.elasticsearch.client.ElasticsearchSettings;
import io.tailrace.sink.elasticsearch.client.IndexNames;
import io.tailrace.sink.elasticsearch.client.Reply;
import io.tailrace.sink.elasticsearch.client.Scroll;
import io.tailrace.sink.elasticsearch.documents.DocumentEncoder;
import io.tailrace.sink.elasticsearch.documents.FieldNames;
import io.tailrace.sink.elasticsearch.documents.Mappings;
import java.util.List;

/**
 * Fills a successor with the old index's documents, so that readers find them there at once. The replay that follows any
 * new index puts right what this misses. It may be repeated, and run by several tasks at once.
 */
final class IndexCopy {
    private static final int FIRST_READ = 10;
    private static final int LARGEST_READ = 1000;

    private final Index old;
    private final List<List<String>> stale;
    private final String keptAs;
    private final int maxBytes;
    private final BulkWriter bulk;
    private int largest;

    IndexCopy(Index old, Index next, ElasticsearchSettings settings) {
        this.old = old;
        stale = next.mark().stalePaths();
        // The rows that were kept after their delete are nowhere else.
        keptAs = settings.passesDeletes() ? "" : "_" + FieldNames.hash(old.uuid());
        maxBytes = settings.bulkBytes();
        bulk = new BulkWriter(old.cluster(), next.name(), maxBytes);
    }

    void run() {
        if (stale.contains(List.<String>of())) {
            return;
        }
        old.refresh();
        Scroll.over(old.cluster(), old.name(), reply -> reply.failure("read " + old.name()), hits -> {
            int at = 0;
            while (at < hits.size()) {
                int size = largest == 0 ? FIRST_READ : Math.max(1, Math.min(LARGEST_READ, maxBytes / largest));
                copy(hits.subList(at, Math.min(hits.size(), at + size)));
                at += size;
            }
        });
        bulk.flush();
    }

    private void copy(List<JsonNode> hits) {
        ObjectNode request = Mappings.object();
        ArrayNode wanted = request.putArray("docs");
        for (JsonNode hit : hits) {
            ObjectNode document = wanted.addObject().set("_id", hit.path("_id"));
            if (hit.has("_routing")) {
                document.set("routing", hit.path("_routing"));
            }
        }
        Reply reply = old.cluster().send("POST", IndexNames.path(old.name()) + "/_mget", request);
        for (JsonNode document : reply.require("read " + old.name()).path("docs")) {
            if (document.has("error")) {
                throw new Reply(Reply.BAD_REQUEST, document).failure("read " + old.name());
            }
            if (document.get("_source") instanceof ObjectNode row) {
                stale.forEach(path -> DocumentEncoder.remove(row, path, keptAs));
                String json = row.toString();
                largest = Math.max(largest, json.length());
                ObjectNode target = BulkWriter.versioned(
                        document.path("_id").asText(),
                        document.path("_version").asLong(),
                        document.path("_routing").textValue());
                // A slow task's copy must not replace what the replay has written since.
                bulk.add("index", target.put("version_type", "external"), json, refusal -> {});
            }
        }
    }
}
