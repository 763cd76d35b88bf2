package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.admin.status.StatusFeed;
import io.tailrace.agent.AgentFile;
import io.tailrace.console.WebConsole;
import io.tailrace.console.http.ConsoleAddress;
import io.tailrace.console.http.LoginToken;
import io.tailrace.console.watch.ConsoleTarget;
import io.tailrace.console.watch.PipelineWatch;
import io.tailrace.support.errors.UnavailableException;
import io.tailrace.support.http.HttpCaller;
import io.tailrace.support.process.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** The page in the states that no sandbox has, from the real server over made-up statuses. */
class ConsolePageIT {
    private static final Duration QUICK = Duration.ofSeconds(2);

    private static Browser browser;

    private final LoginToken token = LoginToken.random();
    private volatile Supplier<StatusFeed.Reading> pipeline = () -> MadeUpPipeline.reading(100, 500);
    private WebConsole console;

    @TempDir
    Path scratch;

    @BeforeAll
    static void openBrowser() {
        browser = new Browser();
    }

    @AfterAll
    static void closeBrowser() {
        if (browser != null) {
            browser.close();
        }
    }

    /** Nothing listens at these addresses. */
    private Path settings() throws IOException {
        return Files.writeString(
                scratch.resolve("tailrace.properties"),
                "topic.prefix=cdc\nkafka.bootstrap.servers=127.0.0.1:%d\nschema.registry.url=http://127.0.0.1:%1$d\n"
                        .formatted(Ports.choose(1).get(0)));
    }

    @BeforeEach
    void serve() throws IOException {
        Path file = settings();
        console = new WebConsole(
                new ConsoleTarget(file, AgentFile.load(file, Set.of()), List.of()),
                new PipelineWatch(() -> pipeline.get(), () -> {}),
                ConsoleAddress.of("127.0.0.1", 0, List.of(), null, null),
                token);
    }

    @AfterEach
    void stop() {
        console.close();
        assertThat(browser.errors()).isEmpty();
    }

    /** Of a click on a link of the menu, until the view is laid out. */
    private static Duration timeToShow(String path) {
        String click = """
                const began = performance.now();
                document.querySelector(`nav a[href="${arguments[0]}"]`).click();
                return Promise.resolve().then(() => document.body.offsetHeight && Math.round(performance.now() - began));
                """;
        Duration time = Duration.ofMillis((Long) browser.run(click, path));
        System.out.println("The console shows " + path + " in " + time.toMillis() + " ms");
        return time;
    }

    @Test
    void aHundredNodesAndFiveHundredTablesStayReadableAndQuick() throws IOException {
        browser.open(token.link(console.url()));
        browser.see(".holding", "db-42:9042", "silent", "refuses writes in about 66 min");
        assertThat(browser.url()).doesNotContain("token");
        assertThat(browser.texts(".tiles a")).hasSize(100);
        assertThat((Long) browser.run(
                        "return Math.round(document.querySelector('.picture').getBoundingClientRect().bottom)"))
                .as("the picture fits one screen")
                .isLessThan(900);
        browser.inspect("large-pipeline");

        assertThat(timeToShow("/nodes")).isLessThan(QUICK);
        assertThat(browser.texts("tbody tr")).hasSize(100);
        browser.inspect("large-nodes");
        assertThat(timeToShow("/tables")).isLessThan(QUICK);
        assertThat(browser.texts("tbody tr")).hasSize(500);
        browser.inspect("large-tables");
    }

    @Test
    void theKeyboardAloneLogsInFindsATableAndCallsOffAnAction() throws IOException {
        browser.open(console.url() + "/tables");
        browser.type("input[name=token]", "wrong", Keys.ENTER);
        browser.see(".notice", "not this console's");
        browser.inspect("login");
        browser.type("input[name=token]", token.link(console.url()), Keys.ENTER);
        browser.see("tbody tr", "shop.table_500");

        browser.press("/", "_120");
        assertThat(browser.url()).endsWith("/tables?filter=_120");
        browser.press(Keys.TAB, Keys.TAB, Keys.ENTER);
        browser.see("#snapshot", "40% done, about 9 min left", "and 95 more nodes");
        browser.inspect("large-table");
        browser.press(Keys.TAB, Keys.TAB, Keys.TAB, Keys.TAB, Keys.ENTER);
        browser.see("dialog", "Resync shop.table_120", "100 nodes");
        browser.inspect("plan");
        browser.press(Keys.ESCAPE);
        browser.see(":focus", "Resync…");
        browser.click("nav", "Actions");
        browser.see(".empty", "No action has been started");
    }

    @Test
    void eachViewSaysWhenItIsLoadingEmptyOrCutOff() throws IOException {
        CompletableFuture<StatusFeed.Reading> first = new CompletableFuture<>();
        pipeline = first::join;
        browser.open(token.link(console.url()));
        browser.see(".loading", "Reading the pipeline");
        first.complete(MadeUpPipeline.reading(0, 0));
        browser.see(".picture", "No agent has sent a heartbeat", "No sink reads");
        browser.inspect("empty");
        Map.of(
                        "/nodes", "No agent",
                        "/tables", "cdc = true",
                        "/row", "cdc = true",
                        "/set-aside", "Nothing is set aside",
                        "/tables/shop.gone", "No agent captures shop.gone",
                        "/sink?name=gone", "No sink called gone",
                        "/nowhere", "no such page")
                .forEach((path, text) -> {
                    browser.open(path);
                    browser.see("main", text);
                });

        pipeline = () -> {
            throw new UnavailableException("Kafka does not answer.");
        };
        browser.see(".notice", "What you see is", "Kafka does not answer.");
        console.close();
        browser.see(".notice", "no longer live", "The console's server does not answer");
    }

    @Test
    void theCommandServesTlsAndKeepsATokenFromAFileOutOfItsOutput() throws Exception {
        Certificates certificates = new Certificates(scratch);
        Path tokenFile = scratch.resolve("token");
        int port = Ports.choose(1).get(0);
        try (Run run = Run.start(
                scratch,
                "console",
                "--config=" + settings(),
                "--port=" + port,
                "--token-file=" + tokenFile,
                "--tls-cert=" + Files.writeString(scratch.resolve("tls.crt"), certificates.certificatePem),
                "--tls-key=" + Files.writeString(scratch.resolve("tls.key"), certificates.keyPem))) {
            Browser.eventually(() -> assertThat(run.outSoFar()).contains("https://127.0.0.1:" + port));
            String secret = Files.readString(tokenFile).strip();
            HttpCaller client = new HttpCaller(certificates.context(), Stack.TIMEOUT, 1 << 20);
            String address = "://127.0.0.1:" + port + "/api/actions";

            assertThat(client.get("https" + address, "Bearer " + secret).status())
                    .isEqualTo(200);
            assertThat(client.get("https" + address, null).status()).isEqualTo(401);
            assertThatThrownBy(() -> client.get("http" + address, "Bearer " + secret))
                    .isInstanceOf(IOException.class);
            assertThat(run.outSoFar() + run.errSoFar()).doesNotContain(secret);
        }
    }
}
