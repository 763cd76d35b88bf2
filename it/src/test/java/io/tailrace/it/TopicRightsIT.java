package io.tailrace.it;

import static io.tailrace.it.TopicRig.SOON;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sandbox.layout.Part;
import java.time.Instant;
import java.util.List;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A right that Kafka withdraws on one table's topic stops that table alone, and only for so long. */
@Order(12)
@Tag("long")
class TopicRightsIT {
    @BeforeAll
    static void start() {
        Stack.startLean(options -> options.setting(
                        Part.KAFKA, "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer")
                .setting(Part.KAFKA, "allow.everyone.if.no.acl.found", "true"));
        Stack.createKeyspace("rights", 1);
        TopicRig.create("rights.t", 12);
        TopicRig.create("rights.other", 12);
        Stack.awaitEqual("rights");
    }

    @AfterAll
    static void stop() {
        Stack.stop();
    }

    @ParameterizedTest
    @CsvSource({
        "cdc-rows.rights.t, WRITE, reconciler",
        "cdc.rights.t, READ, reconciler",
        "cdc.rights.t, WRITE, agent-1",
        "cdc.rights.t, ALL, reconciler"
    })
    void onlyThatTableWaits(String topic, AclOperation right, String service) throws Exception {
        String value = topic + right;
        List<String> stores = TopicRig.storeIdentities();
        AclBinding denial = acl(topic, right, AclPermissionType.DENY);
        try (Admin admin = Stack.admin()) {
            admin.createAcls(List.of(acl(topic, AclOperation.ALL, AclPermissionType.ALLOW), denial))
                    .all()
                    .get();
            try {
                TopicRig.write("rights.t", 12, "meanwhile");
                SOON.untilAsserted(() -> assertThat(Scraped.health(service)).contains("503", topic));
                TopicRig.write("rights.t", 12, value);
                Stack.execute("DELETE FROM rights.t WHERE p = 5");
                TopicRig.write("rights.other", 12, value);
                TopicRig.awaitInPostgres("rights.other", 12, value);
                assertThat(Stack.query("SELECT v FROM rights.t"))
                        .hasSizeGreaterThan(10)
                        .doesNotContain(value);
            } finally {
                admin.deleteAcls(List.of(denial.toFilter())).all().get();
            }
        }
        Stack.awaitEqual("rights");
        SOON.untilAsserted(() -> assertThat(Scraped.health(service)).startsWith("200"));
        assertThat(TopicRig.storeIdentities()).isEqualTo(stores);
    }

    @ParameterizedTest
    @EnumSource(names = {"WRITE", "READ", "ALL"})
    void rowsFlowWithoutTheWatermarkTopic(AclOperation right) throws Exception {
        String topic = "cdc-watermarks";
        AclBinding denial = acl(topic, right, AclPermissionType.DENY);
        try (Admin admin = Stack.admin()) {
            admin.createAcls(List.of(acl(topic, AclOperation.ALL, AclPermissionType.ALLOW), denial))
                    .all()
                    .get();
            try {
                SOON.until(() ->
                        WatermarksIT.inPostgres("rights").isBefore(Instant.now().minusSeconds(10)));
                TopicRig.write("rights.t", 12, "unmarked " + right);
                TopicRig.awaitInPostgres("rights.t", 12, "unmarked " + right);
            } finally {
                admin.deleteAcls(List.of(denial.toFilter())).all().get();
            }
        }

        Instant allowed = Instant.now();
        SOON.until(() -> WatermarksIT.inPostgres("rights").isAfter(allowed));
    }

    private static AclBinding acl(String topic, AclOperation right, AclPermissionType type) {
        return new AclBinding(
                new ResourcePattern(ResourceType.TOPIC, topic, PatternType.LITERAL),
                new AccessControlEntry("User:*", "*", right, type));
    }
}
