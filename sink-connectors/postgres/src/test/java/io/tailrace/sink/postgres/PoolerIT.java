package io.tailrace.sink.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.common.spi.RowComparison;
import io.tailrace.sink.contract.Events;
import io.tailrace.sink.contract.Sink;
import io.tailrace.sink.postgres.jdbc.SqlSession;
import io.tailrace.sink.postgres.settings.PostgresSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.ds.PGSimpleDataSource;

class PoolerIT extends PostgresTestBase {
    /** The driver names a statement at its fifth run. */
    private static final int ROUNDS = 12;

    private static final String NAMED = "SELECT name FROM pg_prepared_statements";

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"mirror", "soft-delete"})
    void tasksAndAReaderShareOneServerSessionAndLeaveNothingInIt(String mode) throws IOException {
        Events events = events().key("k", "int").column("v", "text");
        try (PgBouncer pooler = new PgBouncer(folder, POSTGRES.getPort());
                PostgresReader reader = new PostgresReader(settings("connection.url", pooler.url(), "mode", mode))) {
            List<Sink> tasks = IntStream.range(0, 2)
                    .mapToObj(i -> sink("connection.url", pooler.url(), "mode", mode))
                    .toList();
            for (int round = 1; round <= ROUNDS; round++) {
                for (int k = 0; k < tasks.size(); k++) {
                    SinkRecord row = events.upsert(round, k, "v" + round);
                    tasks.get(k).put(row, events.tombstone(round, 10 + k));

                    assertThat(reader.compare(read(row))).containsExactly(RowComparison.at("[" + k + "]", List.of()));
                }
            }

            PGSimpleDataSource neighbour = new PGSimpleDataSource();
            neighbour.setUrl(pooler.url() + "?user=postgres&prepareThreshold=0");
            // The pooler itself keeps the excepted ones apart for each client, or the test has set them.
            assertThat(
                            sql(
                                    neighbour,
                                    NAMED
                                            + " UNION SELECT name FROM pg_settings WHERE source = 'session' AND name NOT LIKE 'transaction%' AND name NOT IN"
                                            + " ('application_name', 'DateStyle', 'TimeZone', 'client_encoding', 'IntervalStyle')"))
                    .isEmpty();
        }
    }

    @Test
    void aDirectConnectionStillNamesItsStatements() throws SQLException {
        try (SqlSession session = new SqlSession(new PostgresSettings(settings()))) {
            for (int round = 0; round < ROUNDS; round++) {
                session.begin();
                session.commit();
            }

            assertThat(session.column(NAMED + " WHERE statement LIKE '%lock_timeout%'"))
                    .isNotEmpty();
        }
    }

    @Test
    void aTransactionReadsCommittedRowsWhateverTheRolesDefault() throws SQLException {
        sql("CREATE ROLE @ LOGIN; ALTER ROLE @ SET default_transaction_isolation = serializable"
                .replace("@", keyspace));
        Map<String, String> settings = settings("connection.user", keyspace);
        try (SqlSession session = new SqlSession(new PostgresSettings(settings))) {
            session.lock(1, false);
            assertThat(session.column("SHOW transaction_isolation")).containsExactly("read committed");
            session.rollback();

            session.begin();
            assertThat(session.column("SHOW transaction_isolation")).containsExactly("read committed");
        }
    }
}
