package io.tailrace.sink.elasticsearch;

import com.fasterxml.jackson.databind.JsonNode;
import io.tailrace.sink.contract.ErasureContract;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.sink.SinkTask;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Server.class)
class ErasureIT extends ErasureContract {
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
    protected List<String> read() {
        return server.sources(keyspace + ".t").stream().map(JsonNode::toString).toList();
    }
}
