package io.tailrace.sink.redis;

import io.tailrace.sink.contract.ErasureContract;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.sink.SinkTask;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Deployment.class)
class ErasureIT extends ErasureContract {
    @Parameter
    Deployment redis;

    @Override
    protected SinkTask newTask() {
        return new RedisSinkTask();
    }

    @Override
    protected List<String> read() {
        return redis.rows(keyspace);
    }

    @Override
    protected Map<String, String> settings() {
        return Deployment.settings(redis.port());
    }
}
