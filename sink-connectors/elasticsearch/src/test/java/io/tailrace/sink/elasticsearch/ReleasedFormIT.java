package io.tailrace.sink.elasticsearch;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.sink.contract.ReleasedFormContract;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.sink.SinkTask;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The sample is JSON: the index's mapping and settings, and its documents with their ids and versions. */
@ParameterizedClass
@EnumSource(Server.class)
class ReleasedFormIT extends ReleasedFormContract {
    private static final String INDEX = "released.t";

    @Parameter
    Server server;

    @Override
    protected SinkTask newTask() {
        return new ElasticsearchSinkTask();
    }

    @Override
    protected Map<String, String> settings() {
        return server.settings();
    }

    @Override
    protected String dump() {
        ObjectNode dump = Server.JSON.createObjectNode();
        ObjectNode index = dump.putObject("index").set("mappings", server.mapping(INDEX));
        index.putObject("settings").set("index.gc_deletes", server.get(INDEX).findValue("gc_deletes"));
        server.call("POST", INDEX + "/_refresh", "");
        dump.set("documents", server.get(INDEX + "/_search?version=true").at("/hits/hits"));
        return dump.toPrettyString() + "\n";
    }

    @Override
    protected void clear() {
        server.call("DELETE", INDEX, "");
    }

    @Override
    protected void restore(String text) throws IOException {
        JsonNode dump = Server.JSON.readTree(text);
        // The date formats have apostrophes, which a call would turn into quotation marks.
        server.call("PUT", INDEX, dump.get("index").toString().replace("'", "\\u0027"));
        for (JsonNode document : dump.get("documents")) {
            String id = URLEncoder.encode(document.get("_id").asText(), StandardCharsets.UTF_8);
            server.call(
                    "PUT",
                    INDEX + "/_doc/" + id.replace("+", "%20") + "?version_type=external&version="
                            + document.get("_version"),
                    document.get("_source").toString());
        }
    }

    @Override
    protected List<String> read() {
        return server.sources(INDEX).stream().map(JsonNode::toString).toList();
    }

    @Override
    protected void markAsNewer() {
        server.call("PUT", INDEX + "/_mapping", "{'_meta': {'tailrace': {'format': 2}}}");
    }

    @Override
    protected boolean dumpsDeletes() {
        return false;
    }
}
