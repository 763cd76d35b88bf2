package io.tailrace.sink.elasticsearch.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.sink.common.spi.TargetUnavailableException;
import io.tailrace.sink.elasticsearch.documents.Mappings;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Lists an index's documents as of its last refresh, with their ids and versions and without their rows. */
public final class Scroll {
    private static final int PAGE = 5000;
    private static final String KEEP = "30m";
    private static final String PATH = "/_search/scroll";

    public record Hit(String id, long version, @Nullable String routing) {}

    private Scroll() {}

    /** An index that is not there has none. */
    public static void over(ElasticsearchClient client, String index, Consumer<List<Hit>> pages) {
        ObjectNode search = Mappings.object()
                .put("size", PAGE)
                .put("_source", false)
                .put("version", true)
                .put("sort", "_doc");
        Reply page = client.send("POST", index, "/_search?scroll=" + KEEP, search);
        if (page.isNoIndex()) {
            return;
        }
        long left = page.body().at("/hits/total/value").asLong();
        ObjectNode scroll = Mappings.object();
        try {
            while (true) {
                scroll.set("scroll_id", page.require("read the index " + index).get("_scroll_id"));
                List<Hit> hits = page.body()
                        .at("/hits/hits")
                        .valueStream()
                        .map(Scroll::hit)
                        .toList();
                // A request that was repeated on another node has skipped a page.
                if (page.body().at("/_shards/failed").asInt() > 0 || (hits.isEmpty() && left > 0)) {
                    throw new TargetUnavailableException("Listing the index " + index + " ended early.");
                }
                pages.accept(hits);
                left -= hits.size();
                if (left <= 0) {
                    return;
                }
                page = client.send("POST", PATH, scroll.deepCopy().put("scroll", KEEP));
            }
        } finally {
            if (!scroll.isEmpty()) {
                client.send("DELETE", PATH, scroll);
            }
        }
    }

    private static Hit hit(JsonNode hit) {
        return new Hit(
                hit.path("_id").asText(),
                hit.path("_version").asLong(),
                hit.path("_routing").textValue());
    }
}
