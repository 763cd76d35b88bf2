package io.tailrace.scylla.cluster;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.DriverException;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.loadbalancing.NodeDistance;
import com.datastax.oss.driver.api.core.metadata.Node;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.tables.TableName;
import io.tailrace.cql.Pages;
import io.tailrace.scylla.config.ScyllaSettings;
import io.tailrace.scylla.task.SourceMetrics;
import io.tailrace.support.errors.TailraceException;
import io.tailrace.support.errors.UnavailableException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Queries to ScyllaDB, from any thread. Failures are {@link TailraceException}s. No empty page ends a read, and no statement
 * is prepared, so each answer has today's columns.
 */
public final class ScyllaCluster implements AutoCloseable {
    /** @param next where the following page starts; null after the last, and only then */
    public record Page(List<Row> rows, @Nullable ByteBuffer next) {}

    /** One node that hangs must not hold up what the others say. */
    private static final Duration NODE_TIMEOUT = Duration.ofSeconds(5);

    private final ScyllaSettings settings;
    private final SourceMetrics metrics;
    private final ScyllaConnection connection;
    private volatile @Nullable Node witness;

    public ScyllaCluster(ScyllaSettings settings, SourceMetrics metrics) {
        this.settings = settings;
        this.metrics = metrics;
        this.connection = new ScyllaConnection(settings);
    }

    public static String quote(String name) {
        return CqlIdentifier.fromInternal(name).asCql(false);
    }

    public static String quote(TableName name) {
        return quote(name.keyspace()) + "." + quote(name.table());
    }

    public static @Nullable ByteString bytes(Row row, int index) {
        ByteBuffer value = row.getBytesUnsafe(index);
        return value == null ? null : ByteString.read(value.duplicate(), value.remaining());
    }

    /** By name, without those that are null. */
    public static Map<String, ByteString> columns(Row row) {
        Map<String, ByteString> columns = new HashMap<>();
        for (int i = 0; i < row.size(); i++) {
            ByteString value = bytes(row, i);
            if (value != null) {
                columns.put(row.getColumnDefinitions().get(i).getName().asInternal(), value);
            }
        }
        return columns;
    }

    /** One page of a user's table or its log. */
    public Page page(SimpleStatement statement, int size, @Nullable ByteBuffer from) {
        AsyncResultSet answer = await(send(statement
                .setConsistencyLevel(settings.consistency())
                .setPageSize(size)
                .setPagingState(from == null ? null : from.duplicate())));
        List<Row> rows = new ArrayList<>();
        answer.currentPage().forEach(rows::add);
        return new Page(rows, answer.getExecutionInfo().getPagingState());
    }

    /** A few rows of a user's table or its log. */
    public List<Row> all(SimpleStatement statement) {
        return await(Pages.all(send(statement.setConsistencyLevel(settings.consistency()))));
    }

    /** From a system table that is spread over the nodes. Its replication factor can exceed a lone node. */
    List<Row> distributed(String cql, Object... values) {
        ConsistencyLevel level = connection.session().getMetadata().getNodes().size() == 1
                ? ConsistencyLevel.ONE
                : ConsistencyLevel.QUORUM;
        return await(Pages.all(send(SimpleStatement.newInstance(cql, values).setConsistencyLevel(level))));
    }

    /** From a system table that each node has for itself. It is the same node until that fails, so the schema never steps back. */
    List<Row> local(String cql, Object... values) {
        return local(SimpleStatement.newInstance(cql, values));
    }

    /** The same, in one piece. */
    List<Row> localUnpaged(String cql, Object... values) {
        return local(SimpleStatement.newInstance(cql, values).setExecutionProfileName(ScyllaConnection.UNPAGED));
    }

    private List<Row> local(SimpleStatement statement) {
        try {
            return await(Pages.all(
                    send(statement.setConsistencyLevel(ConsistencyLevel.ONE).setNode(witness))
                            .thenApply(answer -> {
                                witness = answer.getExecutionInfo().getCoordinator();
                                return answer;
                            })));
        } catch (TailraceException e) {
            witness = null;
            throw e;
        }
    }

    /** Asks all nodes of the datacenter at once. Each element waits for one node's answer, or throws its failure. */
    List<Supplier<List<Row>>> onEachNode(String cql) {
        SimpleStatement statement = SimpleStatement.newInstance(cql)
                .setConsistencyLevel(ConsistencyLevel.ONE)
                .setTimeout(NODE_TIMEOUT);
        List<Supplier<List<Row>>> answers = new ArrayList<>();
        for (Node node : connection.session().getMetadata().getNodes().values()) {
            if (node.getDistance() != NodeDistance.IGNORED) {
                CompletionStage<List<Row>> answer = Pages.all(send(statement.setNode(node)));
                answers.add(() -> await(answer));
            }
        }
        return answers;
    }

    private CompletionStage<AsyncResultSet> send(SimpleStatement statement) {
        metrics.queries.incrementAndGet();
        return connection.session().executeAsync(statement);
    }

    private <T> T await(CompletionStage<T> answer) {
        try {
            return answer.toCompletableFuture().get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new UnavailableException("The task is stopping.", e);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof DriverException failure) {
                metrics.failedQueries.incrementAndGet();
                throw ScyllaConnection.explain(failure);
            }
            throw new IllegalStateException("The driver failed", e);
        }
    }

    @Override
    public void close() {
        connection.close();
    }
}
