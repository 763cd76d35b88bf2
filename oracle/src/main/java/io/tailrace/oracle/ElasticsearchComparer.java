package io.tailrace.oracle;

import com.fasterxml.jackson.databind.JsonNode;
import io.tailrace.support.http.HttpCaller;
import io.tailrace.support.http.NoAnswerException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

final class ElasticsearchComparer extends SinkComparer {
    /** The index is not made yet, or its shard is not started. */
    private static final Set<Integer> NOT_YET = Set.of(404, 503);

    private static final int PAGE = 5_000;
    private static final HttpCaller HTTP = new HttpCaller(null, Duration.ofMinutes(1), 1 << 30);

    private final String url;

    ElasticsearchComparer(String url) {
        super("Elasticsearch");
        this.url = url;
    }

    @Override
    String place(TableContents.Name table) {
        String plain = table.toString().toLowerCase(Locale.ROOT);
        String spare = "/" + plain.replaceFirst("^_+", "") + "-" + SinkJson.hash(table.toString());
        if (plain.startsWith("_") || !owner(spare).isEmpty()) {
            return spare;
        }
        return Set.of("", table.toString()).contains(owner("/" + plain)) ? "/" + plain : spare;
    }

    /** The table that an index says it holds; empty if there is none. */
    private String owner(String index) {
        return call("GET", index + "/_mapping?filter_path=*.mappings._meta.tailrace.table", index)
                .findPath("table")
                .asText();
    }

    @Override
    JsonNode value(JsonNode row, TableContents.Column column) {
        return SinkJson.member(row, column.name());
    }

    @Override
    List<JsonNode> rows(String index) {
        List<JsonNode> rows = new ArrayList<>();
        call("POST", index + "/_refresh", index);
        JsonNode page = call("GET", index + "/_search?scroll=1m&sort=_doc&size=" + PAGE, index);
        while (page.has("_scroll_id")) {
            JsonNode hits = page.at("/hits/hits");
            hits.forEach(hit -> rows.add(hit.path("_source")));
            String scroll =
                    "/_search/scroll?scroll_id=" + page.path("_scroll_id").asText();
            page = hits.size() < PAGE ? call("DELETE", scroll, index) : call("GET", scroll + "&scroll=1m", index);
        }
        return rows;
    }

    private JsonNode call(String method, String path, String index) {
        try {
            HttpCaller.Answer answer = HTTP.send(HttpCaller.request(method, url + path, null, HttpCaller.JSON, null));
            if (!answer.isOk() && !NOT_YET.contains(answer.status())) {
                throw unreadable(index, new IOException(answer.text()));
            }
            return SinkJson.parse(answer.text());
        } catch (NoAnswerException e) {
            throw unreadable(index, e);
        }
    }
}
