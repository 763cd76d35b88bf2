package io.tailrace.it;

import static io.tailrace.it.ScyllaScenarios.OLDER;
import static io.tailrace.it.ScyllaScenarios.VNODES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tailrace.core.tables.TableName;
import io.tailrace.it.scylla.Database;
import io.tailrace.it.scylla.EmulatedScylla;
import io.tailrace.it.scylla.LogModel;
import io.tailrace.it.scylla.RandomStatements;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.sandbox.layout.Part;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the tasks' own producers are for, on brokers with ACLs and a worker whose sources write in transactions. */
@Order(2)
@Tag("long")
class ScyllaProducerIT {
    private static final Random RANDOM = new Random(1);
    private static final Map<TableName, LogModel> MODELS = new HashMap<>();

    private static ScyllaPipeline pipeline;
    private static Database database;

    @BeforeAll
    static void start(@TempDir Path scratch) throws Exception {
        Stack.startLean(options -> options.setting(Part.CONNECT, "exactly.once.source.support", "enabled")
                .setting(Part.KAFKA, "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer")
                .setting(Part.KAFKA, "allow.everyone.if.no.acl.found", "true"));
        pipeline = new ScyllaPipeline("scylla", scratch);
        database = new EmulatedScylla(Stack.source(), Stack.endpoints().cassandra());
        for (TableName table : List.of(VNODES, OLDER)) {
            MODELS.put(table, database.create(RandomStatements.table(table)));
            database.setCdc(MODELS.get(table).table(), Map.of());
            write(table);
        }
        Map<String, String> settings = new HashMap<>(database.settings());
        settings.putAll(Map.of(ScyllaScenarios.TABLES, VNODES + "," + OLDER, "snapshot.mode", "never"));
        pipeline.register(settings);
        pipeline.awaitEqual(database, VNODES, OLDER);
    }

    @AfterAll
    static void stop() {
        Utils.closeQuietly(pipeline, "pipeline");
        Utils.closeQuietly(database, "database");
        Stack.stop();
    }

    @Test
    void aRevokedWriteAclStopsOnlyItsTableWhichIsResyncedAfterwards() throws Exception {
        long generation = newest(VNODES).generation();
        AclBinding denial = acl(AclOperation.WRITE, AclPermissionType.DENY);
        try (Admin admin = Stack.admin()) {
            admin.createAcls(List.of(acl(AclOperation.ALL, AclPermissionType.ALLOW), denial))
                    .all()
                    .get();
            await().atMost(Stack.TIMEOUT)
                    .pollInterval(Duration.ofSeconds(1))
                    .pollInSameThread()
                    .until(() -> {
                        write(OLDER);
                        write(VNODES);
                        return newest(OLDER).stop() != null;
                    });
            assertThat(newest(OLDER).stop().detail()).contains("write to scylla." + OLDER);
            write(VNODES);
            pipeline.awaitEqual(database, VNODES);

            admin.deleteAcls(List.of(denial.toFilter())).all().get();
        }
        pipeline.awaitEqual(database, VNODES, OLDER);
        assertThat(newest(VNODES).generation())
                .as("the other table needed no resync")
                .isEqualTo(generation);
        assertThat(pipeline.offsets(VNODES)).hasSize(32);
    }

    private static AclBinding acl(AclOperation operation, AclPermissionType type) {
        return new AclBinding(
                new ResourcePattern(ResourceType.TOPIC, "scylla." + OLDER, PatternType.LITERAL),
                new AccessControlEntry("User:*", "*", operation, type));
    }

    private static ControlRecord.Status newest(TableName table) {
        try (ControlLog control = pipeline.control()) {
            return control.newest(table).orElseThrow();
        }
    }

    private static void write(TableName table) {
        LogModel model = MODELS.get(table);
        for (int i = 0; i < 10; i++) {
            database.run(model, new RandomStatements(RANDOM, model).next(true, true));
        }
    }
}
