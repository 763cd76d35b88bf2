package io.tailrace.sink.elasticsearch;

import static java.util.Map.entry;

import io.tailrace.sink.common.RowSinkConnector;
import io.tailrace.sink.common.settings.SinkValidation;
import io.tailrace.sink.common.settings.UrlLogin;
import io.tailrace.sink.common.spi.TargetReader;
import io.tailrace.sink.common.spi.TargetUnavailableException;
import io.tailrace.sink.elasticsearch.client.ElasticsearchClient;
import io.tailrace.sink.elasticsearch.client.ElasticsearchSettings;
import io.tailrace.sink.elasticsearch.client.Reply;
import io.tailrace.sink.elasticsearch.client.StateIndex;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.connector.Task;

/** Mirrors row topics into indices of Elasticsearch or OpenSearch, which it creates and maps. */
public final class ElasticsearchSinkConnector extends RowSinkConnector {
    /** Settings of Confluent's sink, and what this one does instead. To ignore one would surprise its owner. */
    private static final Map<String, String> UNSUPPORTED = Map.ofEntries(
            entry("key.ignore", "a document's id is always its row's key"),
            entry("topic.key.ignore", "a document's id is always its row's key"),
            entry("schema.ignore", "to choose the mappings yourself, make the index or an index template first"),
            entry("topic.schema.ignore", "to choose the mappings yourself, make the index or an index template first"),
            entry("write.method", "every event replaces the whole document"),
            entry("behavior.on.null.values", "a tombstone always deletes its document"),
            entry("behavior.on.malformed.documents", "a row that does not fit is set aside"),
            entry("drop.invalid.message", "a row that does not fit is set aside"),
            entry("compact.map.entries", "a map is always an object"),
            entry("external.version.header", "a document's version is always its row_version"),
            entry("data.stream.type", "a data stream cannot update or delete documents"),
            entry("data.stream.dataset", "a data stream cannot update or delete documents"),
            entry("topic.index.map", "index.name.format names the indices"),
            entry("topic.to.external.resource.mapping", "index.name.format names the indices"),
            entry("elastic.security.protocol", "https:// in connection.url turns TLS on"),
            entry("proxy.host", "the sink connects to connection.url itself"),
            entry("max.retries", "retries never end"));

    @Override
    public ConfigDef config() {
        return ElasticsearchSettings.definition();
    }

    @Override
    protected void check(Map<String, String> proposed, SinkValidation validation) {
        UNSUPPORTED.forEach((name, instead) -> {
            if (proposed.containsKey(name)) {
                validation.add(name, "Remove " + name + ": " + instead + ".");
            }
        });
        try {
            tryToConnect(new ElasticsearchSettings(proposed));
        } catch (ConfigException | TargetUnavailableException e) {
            validation.add(ElasticsearchSettings.URL, String.valueOf(e.getMessage()));
        }
    }

    private static void tryToConnect(ElasticsearchSettings settings) {
        var unused = settings.indexNames();
        ElasticsearchClient client = new ElasticsearchClient(settings);
        settings.requireTlsIsUsed();
        Reply reply = client.send("GET", "/_cluster/health", null);
        if (!reply.body().has("cluster_name") && reply.errorType().isEmpty()) {
            // An error of the server's own will do: the sink needs no privilege to see the cluster's health.
            throw new ConfigException("The server does not answer as Elasticsearch or OpenSearch does ("
                    + reply.summary() + "). Give the address of its REST API, whose usual port is 9200.");
        }
        new StateIndex(client).read(List.of("probe"));
    }

    @Override
    public Class<? extends Task> taskClass() {
        return ElasticsearchSinkTask.class;
    }

    @Override
    public List<String> types() {
        return List.of("elasticsearch", "opensearch");
    }

    @Override
    public Map<String, String> connection(String url) {
        return UrlLogin.of(url)
                .settings(ElasticsearchSettings.URL, ElasticsearchSettings.USER, ElasticsearchSettings.PASSWORD);
    }

    @Override
    public Optional<Map.Entry<String, String>> target(String table, String target) {
        return Optional.of(Map.entry(ElasticsearchSettings.INDEX_NAME + "." + table, target));
    }

    @Override
    public TargetReader reader(Map<String, String> settings) {
        return new ElasticsearchReader(settings);
    }
}
