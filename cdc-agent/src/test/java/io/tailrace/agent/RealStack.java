package io.tailrace.agent;

import com.datastax.oss.driver.api.core.CqlSession;
import io.tailrace.sandbox.Sandbox;
import io.tailrace.sandbox.layout.Part;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Cassandra, Kafka and the registry, started once for all subclasses. They end with the JVM. */
abstract class RealStack {
    static final Sandbox SANDBOX = Sandbox.temporary()
            .only(Part.CASSANDRA, Part.KAFKA, Part.REGISTRY)
            .setting(Part.CASSANDRA, "commitlog_segment_size", "4MiB")
            .start();
    private static int tests;

    Pipeline pipeline;
    CqlSession session;

    @BeforeEach
    void makeKeyspace(@TempDir Path dir) {
        pipeline = new Pipeline(SANDBOX, dir, "t" + tests++);
        session = Cql.connect(SANDBOX);
        cql("CREATE KEYSPACE $ WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}");
    }

    @AfterEach
    void dropKeyspace() {
        pipeline.close();
        SANDBOX.dead().forEach(SANDBOX::restart);
        reconnect();
        cql("DROP KEYSPACE $");
        session.close();
    }

    void reconnect() {
        session.close();
        session = Cql.connect(SANDBOX);
    }

    /** A dollar sign stands for the test's keyspace. */
    void cql(String... statements) {
        for (String statement : statements) {
            session.execute(statement.replace("$", pipeline.prefix));
        }
    }
}
