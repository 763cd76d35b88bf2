package io.tailrace.sink.elasticsearch;

import io.tailrace.sink.contract.Events;
import io.tailrace.sink.contract.Sink;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs each test on both servers, in a keyspace of its own. */
@ParameterizedClass
@EnumSource(Server.class)
public abstract class OnEachServer {
    private static final AtomicInteger KEYSPACES = new AtomicInteger();

    public final String keyspace = "k" + KEYSPACES.incrementAndGet();
    public final String index = keyspace + ".t";

    @Parameter
    public Server server;

    public Events table() {
        return new Events(keyspace, "t").key("id", "int");
    }

    /** With a dead letter queue. */
    public Sink sink(String... settings) {
        return new Sink(new ElasticsearchSinkTask(), server.settings(settings), true);
    }
}
