package io.tailrace.sink.postgres;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

/** Positions, replays, sweeps and watermarks through PgBouncer. */
@Tag("long")
class PooledHealingIT extends HealingIT {
    private static PgBouncer pooler;

    @BeforeAll
    static void startPooler(@TempDir Path folder) throws IOException {
        pooler = new PgBouncer(folder, PostgresTestBase.POSTGRES.getPort());
    }

    @AfterAll
    static void stopPooler() {
        if (pooler != null) {
            pooler.close();
        }
    }

    @Override
    protected int port() {
        return pooler.port;
    }
}
