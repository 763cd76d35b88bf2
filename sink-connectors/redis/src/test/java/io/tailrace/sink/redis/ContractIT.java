package io.tailrace.sink.redis;

import io.tailrace.sink.contract.SinkContract;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.sink.SinkTask;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Deployment.class)
class ContractIT extends SinkContract {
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
    protected int port() {
        return redis.port();
    }

    @Override
    protected Map<String, String> settings(int port) {
        return Deployment.settings(port);
    }

    @Override
    protected void restartTarget() {
        redis.nodes().get(0).close();
        redis.nodes().get(0).start();
        redis.awaitReady();
    }
}
