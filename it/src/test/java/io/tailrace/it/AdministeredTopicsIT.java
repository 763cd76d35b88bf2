package io.tailrace.it;

import static io.tailrace.it.TopicRig.SOON;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sandbox.Sandbox;
import io.tailrace.sandbox.layout.Part;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An administrator has made every topic before the first start, and no client may make one. */
@Tag("long")
class AdministeredTopicsIT {
    private static final int PARTITIONS = 3;
    private static final String TABLE = "administered.t";

    @AfterAll
    static void stop() {
        Stack.stop();
    }

    @Test
    void thePipelineTakesThemAsTheyAreAndALaterTableWaitsAlone(@TempDir Path scratch) throws Exception {
        Stack.startInstead(options -> options.nodes(1)
                .only(Part.CASSANDRA, Part.KAFKA, Part.REGISTRY, Part.POSTGRES)
                .setting(Part.KAFKA, "auto.create.topics.enable", "false")
                .setting(Part.KAFKA, "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer")
                .setting(Part.KAFKA, "allow.everyone.if.no.acl.found", "true"));
        Stack.createKeyspace("administered", 1);
        TopicRig.create(TABLE, 20);

        try (Admin admin = Stack.admin()) {
            create(
                    admin,
                    "compact",
                    "cdc-control",
                    "cdc-parked",
                    "cdc-watermarks",
                    "cdc-reconciler-state-changelog",
                    "cdc-rows." + TABLE);
            create(admin, "delete", "cdc." + TABLE);
            forbidCreation(admin);

            try (Sandbox unused = Stack.options()
                    .with(Part.AGENT, Part.RECONCILER, Part.CONNECT)
                    .start()) {
                TopicRig.awaitInPostgres(TABLE, 20, "first");
                TopicRig.create("administered.later", 5);
                SOON.untilAsserted(
                        () -> assertThat(Files.readString(Stack.sandbox().dir().resolve("logs/agent-1.log")))
                                .contains("create topic cdc.administered.later"));
                TopicRig.write(TABLE, 10, "second");
                TopicRig.awaitInPostgres(TABLE, 10, "second");

                admin.createAcls(Stream.of("cdc.administered.later", "cdc-rows.administered.later")
                                .map(name -> acl(ResourceType.TOPIC, name, PatternType.LITERAL, AclOperation.CREATE))
                                .toList())
                        .all()
                        .get();
                TopicRig.awaitInPostgres("administered.later", 5, "first");

                TopicRig.tailrace(scratch, "wait").assertStatus(0);
                Stack.awaitEqual("administered");
                assertThat(TopicRig.describe("cdc." + TABLE).partitions()).hasSize(PARTITIONS);
                assertThat(TopicRig.setting("cdc-rows." + TABLE, "segment.bytes"))
                        .isEqualTo("50000000");
                TopicRig.tailrace(scratch, "doctor").assertStatus(0);
            }
        }
    }

    private static void create(Admin admin, String policy, String... names) throws Exception {
        Map<String, String> settings = Map.of("cleanup.policy", policy, "segment.bytes", "50000000");
        admin.createTopics(Stream.of(names)
                        .map(name -> new NewTopic(name, PARTITIONS, (short) 1).configs(settings))
                        .toList())
                .all()
                .get();
    }

    /** Where a resource has ACLs, what they do not allow is denied. */
    private static void forbidCreation(Admin admin) throws Exception {
        admin.createAcls(Stream.concat(
                                Stream.of(AclOperation.READ, AclOperation.WRITE, AclOperation.ALTER_CONFIGS)
                                        .map(right -> acl(ResourceType.TOPIC, "cdc", PatternType.PREFIXED, right)),
                                Stream.of(AclOperation.ALTER, AclOperation.CLUSTER_ACTION)
                                        .map(right ->
                                                acl(ResourceType.CLUSTER, "kafka-cluster", PatternType.LITERAL, right)))
                        .toList())
                .all()
                .get();
    }

    private static AclBinding acl(ResourceType type, String name, PatternType pattern, AclOperation right) {
        return new AclBinding(
                new ResourcePattern(type, name, pattern),
                new AccessControlEntry("User:*", "*", right, AclPermissionType.ALLOW));
    }
}
