package io.tailrace.sink.elasticsearch;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.sink.common.RejectedRowException;
import io.tailrace.sink.common.SourceTable;
import io.tailrace.sink.common.TargetUnavailableException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds or makes the index behind a name. Nothing is cached: a bulk request to an index that has been deleted would
 * make one with guessed mappings, and an alias can move at any time.
 */
final class Indices {
    private static final Logger LOG = LoggerFactory.getLogger(Indices.class);
    private static final String META = "_meta";
    private static final String MARK = "tailrace";
    private static final int FORMAT = 1;
    private static final String OTHER_NAME = "Give it another with " + ElasticsearchSettings.INDEX_NAME + ".";

    private final Cluster cluster;
    private final Duration deleteRetention;
    private final Set<String> warnedOf = new HashSet<>();

    Indices(Cluster cluster, Duration deleteRetention) {
        this.cluster = cluster;
        this.deleteRetention = deleteRetention;
    }

    /** Throws {@link RejectedRowException} if the table can have no index of that name. */
    Index open(String name, SourceTable table) {
        Reply reply = cluster.send("GET", IndexNames.path(name), null);
        if (reply.status() == Reply.NOT_FOUND) {
            create(name, table);
            reply = cluster.send("GET", IndexNames.path(name), null);
        }
        if (!reply.isOk() || !reply.body().isObject()) {
            throw reply.failure("read the index " + name);
        }
        Map.Entry<String, JsonNode> found = writeIndex(name, reply.body());
        JsonNode mapping = found.getValue().path("mappings");
        boolean isOurs = mapping.path(META).path(MARK).path("created").asBoolean();
        Index index = new Index(cluster, found.getKey(), mapping, isOurs || !Mappings.isFixed(mapping));
        claim(index, table);
        if (found.getValue().at("/settings/index/gc_deletes").isMissingNode() && warnedOf.add(index.name())) {
            LOG.warn(
                    "The index {} remembers a delete for only 60 s, after which a replayed event can bring its row"
                            + " back for a while. Set its index.gc_deletes.",
                    index.name());
        }
        return index;
    }

    /** With no fields, so that those of an index template come first. */
    private void create(String name, SourceTable table) {
        ObjectNode request = Mappings.object();
        request.putObject("settings").put("index.gc_deletes", deleteRetention.toMillis() + "ms");
        mark(request.putObject("mappings").put("dynamic", false), table).put("created", true);
        Reply reply = cluster.send("PUT", IndexNames.path(name), request);
        if (reply.isOk()) {
            LOG.info("Created the index {} for {}", name, table);
        } else if (reply.status() != Reply.BAD_REQUEST) {
            throw reply.failure("create the index " + name);
        } else if (!reply.errorType().equals("resource_already_exists_exception")) {
            throw new RejectedRowException(
                    "the server will not create the index " + name + " (" + reply.reasons() + "). " + OTHER_NAME);
        }
    }

    private static Map.Entry<String, JsonNode> writeIndex(String name, JsonNode indices) {
        for (Map.Entry<String, JsonNode> index : indices.properties()) {
            if (index.getValue().has("data_stream")) {
                throw new RejectedRowException(
                        name + " is a data stream, which cannot update or delete documents. " + OTHER_NAME);
            }
            JsonNode alias = index.getValue().path("aliases").path(name);
            if (alias.path("is_write_index").asBoolean(indices.size() == 1)) {
                return index;
            }
        }
        throw new TargetUnavailableException(
                "The alias " + name + " has no index to write to. Set is_write_index on one of its indices.");
    }

    /** Two tables can have the same key, so an index belongs to the first that writes to it. */
    private static void claim(Index index, SourceTable table) {
        JsonNode meta = index.mapping().path(META);
        JsonNode mark = meta.path(MARK);
        if (mark.isMissingNode()) {
            ObjectNode patch = Mappings.object();
            if (meta.isObject()) {
                patch.set(META, meta.deepCopy()); // The server replaces it as a whole.
            }
            mark(patch, table);
            Reply reply = index.put(patch);
            if (!reply.isOk()) {
                throw reply.failure("record its table in the mapping of " + index.name());
            }
        } else if (mark.path("format").asInt() != FORMAT) {
            throw new RejectedRowException("the index " + index.name() + " has format " + mark.path("format")
                    + ", and this sink knows only " + FORMAT + ". Upgrade the sink.");
        } else if (!mark.path("table").asText().equals(table.toString())) {
            throw new RejectedRowException("its index, " + index.name() + ", holds the table "
                    + mark.path("table").asText() + ", whose ids could be the same. " + OTHER_NAME);
        }
    }

    private static ObjectNode mark(ObjectNode mapping, SourceTable table) {
        return mapping.withObjectProperty(META)
                .putObject(MARK)
                .put("format", FORMAT)
                .put("table", table.toString());
    }
}
