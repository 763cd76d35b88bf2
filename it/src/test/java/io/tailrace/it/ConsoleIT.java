package io.tailrace.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;
import redis.clients.jedis.Jedis;

/** The sandbox's console, in a real browser. */
class ConsoleIT {
    private static final String MARKUP = "<img src=x onerror=document.title=1><b>bold</b>";

    private static Browser browser;

    @TempDir
    Path scratch;

    @BeforeAll
    static void open() throws IOException {
        browser = new Browser();
        Stack.createKeyspace("shown");
        Stack.source()
                .changeSchema("CREATE TABLE shown.orders (customer text, id int, note text, card text, total int,"
                        + " \"<i>odd</i>\" int, PRIMARY KEY (customer, id)) WITH cdc = true");
        browser.open(new ObjectMapper()
                .readTree(Stack.sandbox().dir().resolve("endpoints.json").toFile())
                .path("console")
                .asText());
        browser.click("nav", "Tables");
        browser.see("tbody tr", "shown.orders", "captured");
    }

    @AfterEach
    void thePageHadNoError() {
        assertThat(browser.errors()).isEmpty();
    }

    /** A console that has been looked at goes on reading the pipeline, which the other tests need not pay for. */
    @AfterAll
    static void close() {
        if (browser != null) {
            browser.close();
            Stack.sandbox().restart("console");
        }
    }

    private Run.Result tailrace(String command, Object... arguments) throws Exception {
        return Run.tailrace(
                scratch,
                Stream.concat(Stream.of(command, "--config", Stack.sandbox().settingsFile()), Stream.of(arguments))
                        .toArray());
    }

    private static void insert(String customer, String note) {
        Stack.execute("INSERT INTO shown.orders (customer, id, note, total) VALUES ('" + customer + "', 1, '" + note
                + "', 5)");
    }

    private static void act(String within, String button, String plan, String outcome) {
        browser.click(within, button + "…");
        browser.see("dialog .effects", plan);
        browser.click("dialog", "Start");
        browser.see("dialog .run", outcome);
    }

    private static void actAndClose(String within, String button, String plan, String outcome) {
        act(within, button, plan, outcome);
        browser.click("dialog", "Close");
    }

    @Test
    void liveEventsShowWhatChangedWithMarkupAsTextAndAMaskHidesOlderValuesToo() throws Exception {
        browser.open("/tables/shown.orders");
        insert("<u>ann", "plain");
        Stack.execute(
                "UPDATE shown.orders SET note = '" + MARKUP + "', card = 'hush' WHERE customer = '<u>ann' AND id = 1");
        browser.see(".events .changed", "note", "\"plain\" →", MARKUP);
        browser.see(".events .changed", "hush");
        browser.see("tbody tr", "<i>odd</i>", "int");
        browser.see("tbody tr", "postgres", "running");
        browser.see("line-plot", "Row topic", "redis");
        browser.inspect("table");

        Stack.source().changeSchema("ALTER TABLE shown.orders ALTER card MASKED WITH DEFAULT");
        browser.see("tbody tr", "card", "excluded");
        browser.open("/tables/shown.orders");
        browser.see(".events", MARKUP);
        assertThat(browser.texts("body").get(0)).doesNotContain("hush");
        assertThat(browser.texts("main :is(img, i, u)")).isEmpty();

        browser.click(".events", "<u>ann, 1");
        browser.see(".sides tr", "note", MARKUP);
        browser.see(".sides tr", "card", "hidden");
        browser.see("#changes tr", "update", MARKUP, "127.0.0.1:");
        assertThat(browser.texts("main :is(img, i, u)")).isEmpty();
        assertThat(tailrace("trace", "--json", "shown.orders", "<u>ann", 1).out())
                .contains("onerror")
                .doesNotContain("hush");
    }

    @Test
    void aTamperedRowIsMarkedInThePageAndTheCommandAndIsRepaired() throws Exception {
        insert("bob", "tea");
        Stack.awaitEqual("shown");
        Tampering.postgres("UPDATE shown.orders SET note = 'coffee' WHERE customer = 'bob'");
        try (Jedis redis = Tampering.redis()) {
            redis.keys("shown*orders*bob*").forEach(redis::del);
        }

        browser.open("/row?table=shown.orders");
        browser.type("input[name=key]", "bob", Keys.TAB, "1", Keys.ENTER);
        browser.see(".verdict", "wrong in", "postgres", "redis", "and right in the row topic");
        assertThat(browser.url()).endsWith("/row?table=shown.orders&key=bob&key=1");
        assertThat(browser.texts(".sides thead th"))
                .containsSubsequence(
                        "Column",
                        "Cassandra",
                        "Row topic equal",
                        "elasticsearch equal",
                        "postgres different",
                        "redis missing");
        assertThat(browser.texts(".sides .differs:has(.sign)")).containsExactly("≠ \"coffee\"");
        assertThat(browser.texts("#changes .tag")).hasSize(Stack.NODES);
        browser.inspect("row");
        assertThat(tailrace("trace", "shown.orders", "bob", 1).assertStatus(1).out())
                .containsPattern("note +\"tea\" +\"tea\" .* \\* \"coffee\" ")
                .containsPattern("\\d{4}-\\S+Z +insert +127.0.0.1:");

        actAndClose(".verdict", "Repair this row", "publish what it holds", "has been asked");
        Stack.awaitEqual("shown");
        browser.click("form", "Trace");
        browser.see(".sides thead", "postgres equal", "redis equal");
    }

    @Test
    void aStoppedAgentIsMarkedWithItsRemedyAndTheTimeUntilWritesAreRefused() throws Exception {
        String node = "127.0.0." + Stack.NODES + ":";
        insert("bulk", "x".repeat(500_000));
        Stack.execute("DELETE FROM shown.orders WHERE customer = 'bulk'");
        browser.open("/");
        browser.see(".stage", node, "room for");
        Stack.sandbox().stop("agent-" + Stack.NODES);
        try {
            browser.see(".holding", "Holds the watermark back", node, "silent", "refuses writes in about");
            browser.see(".findings li", node, "has sent no heartbeat", "Start its agent");
            assertThat(browser.texts(".holding")).hasSize(1);
            browser.inspect("stopped-agent");
        } finally {
            Stack.sandbox().restart("agent-" + Stack.NODES);
        }
        Browser.eventually(() ->
                assertThat(browser.texts(".sources .stage")).noneMatch(card -> card.matches(".*(silent|Holds).*")));
    }

    @Test
    @Tag("long")
    void eachActionSaysWhatItWillDoAndThenDoesIt() throws Exception {
        insert("cy", "tea");
        Stack.awaitEqual("shown");
        Tampering.postgres("INSERT INTO shown.orders SELECT (jsonb_populate_record(o, '{\"customer\": \"dee\"}')).*"
                + " FROM shown.orders o WHERE customer = 'cy'");
        browser.open("/tables/shown.orders");
        act(".heading", "Verify", "Changes nothing", "Rows differ");
        browser.inspect("verify");
        browser.click("dialog", "dee, 1");
        browser.see(".sides thead th", "postgres extra");
        browser.see(".sides .differs", "\"tea\"");
        try (Jedis redis = Tampering.redis()) {
            redis.keys("shown:orders:cy*")
                    .forEach(key -> redis.set(key, redis.get(key).replace("tea", "rum")));
        }
        Tampering.elasticsearch("POST", "/shown.orders/_refresh", "");
        JsonNode hit = Tampering.elasticsearch("GET", "/shown.orders/_search?q=customer:cy", "")
                .at("/hits/hits/0");
        Tampering.elasticsearch(
                "PUT",
                "/shown.orders/_doc/" + URLEncoder.encode(hit.path("_id").asText(), UTF_8),
                hit.path("_source").toString().replace("tea", "gin"));
        browser.open("/row?table=shown.orders&key=cy&key=1");
        browser.see(".sides tr", "\"tea\" \"tea\" ≠ \"gin\" \"tea\" ≠ \"rum\"");

        browser.open("/tables/shown.orders");
        actAndClose(".heading", "Repair", "publish each wrong row again", "are equal now");
        actAndClose(".heading", "Resync", "take a snapshot", "Every node has finished");
        Stack.awaitEqual("shown");

        browser.open("/sink?name=postgres");
        actAndClose(".heading", "Pause", "stands still", "is pausing");
        browser.see("#state", "paused");
        browser.inspect("sink");
        insert("eve", "late");
        browser.open("/");
        browser.see(".holding", "postgres", "paused");
        assertThat(tailrace("trace", "shown.orders", "eve", 1).assertStatus(1).out())
                .contains("has not yet confirmed the row's latest event. It does not run.");
        browser.click(".targets", "postgres");
        actAndClose(".heading", "Resume", "catches up", "is resuming");
        Stack.awaitEqual("shown");

        for (String button : List.of("tr:has([href$='shown.orders'])", ".heading")) {
            Tampering.postgres("DELETE FROM shown.orders WHERE customer = 'cy'");
            actAndClose(button, "Replay", "again from the start", "offsets are reset");
            Stack.awaitEqual("shown");
        }
        browser.open("/actions");
        browser.see(".card", "Replay shown.orders into postgres", "done");
        browser.inspect("actions");
    }

    @Test
    @Tag("long")
    void whatIsSetAsideOrParkedIsListedWithItsReason() throws Exception {
        Stack.source().changeSchema("CREATE TABLE shown.unfit (id int PRIMARY KEY, d text) WITH cdc = true");
        Stack.execute("INSERT INTO shown.unfit (id, d) VALUES (1, blobAsText(0x00))");
        try (KafkaProducer<byte[], byte[]> producer = Stack.producer()) {
            producer.send(new ProducerRecord<>("cdc.shown.orders", 0, null, "{}".getBytes(UTF_8)))
                    .get();
            browser.open("/set-aside");
            browser.see("tbody tr", "shown.unfit", "postgres", "NUL");
            browser.see("tbody tr", "shown.orders", "reconciler", "cdc.shown.orders/0/");
            browser.inspect("set-aside");
            actAndClose(".card > header", "Replay", "Fix the cause first", "Replayed");
            browser.click("nav", "Checks");
            browser.see(".check", "Sinks", "has set aside 1 row of shown.unfit");
            browser.inspect("checks");
        } finally {
            Stack.source().changeSchema("DROP TABLE shown.unfit");
            Browser.eventually(() -> assertThat(Run.tailrace(
                                    scratch,
                                    "parked",
                                    "discard",
                                    "--table=shown.orders",
                                    "--config",
                                    Stack.sandbox().settingsFile())
                            .out())
                    .contains("Discarded 1"));
        }
    }

    @Test
    @Tag("long")
    void aServerThatIsDownIsNamedAndThePageRecovers() throws Exception {
        insert("fay", "tea");
        Stack.awaitEqual("shown");
        Stack.sandbox().stop("elasticsearch");
        try {
            browser.open("/row?table=shown.orders&key=fay&key=1");
            browser.see(".verdict", "nothing is known of: elasticsearch");
            browser.see(".sides thead th", "postgres equal");
        } finally {
            Stack.sandbox().restart("elasticsearch");
        }
        Stack.sandbox().stop("cassandra-" + Stack.NODES);
        try {
            browser.open("/row?table=shown.orders&key=fay&key=1");
            browser.see(".notes", Stack.NODES > 1 ? "one replica's row" : "No node");
            browser.see(".sides thead th", "postgres equal");
        } finally {
            Stack.restartNode(Stack.NODES);
        }
        browser.open("/");
        browser.see("#holder", ".");
        Stack.sandbox().pause("kafka");
        try {
            browser.see(".notice", "What you see is", "Kafka");
            browser.inspect("kafka-down");
        } finally {
            Stack.sandbox().resume("kafka");
        }
        Browser.eventually(() -> assertThat(browser.texts(".notice.bad")).isEmpty());
        Stack.awaitEqual("shown");
    }
}
