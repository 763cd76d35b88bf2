package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** A headless Chromium from the PATH. */
final class Browser implements AutoCloseable {
    private static final int WIDE = 1280;
    private static final int NARROW = 390;

    private final ChromeDriver driver;
    private String origin = "";

    Browser() {
        ChromeOptions options = new ChromeOptions()
                // Chromium refuses its sandbox to root, and containers have little shared memory.
                .addArguments("--headless", "--no-sandbox", "--disable-dev-shm-usage", "--disable-gpu")
                // No name resolves, so the page can load nothing from the internet.
                .addArguments("--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
                .setBinary(onPath("chromium"));
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(onPath("chromedriver"))
                        .build(),
                options);
        emulate(WIDE, "light");
    }

    private static File onPath(String program) {
        Optional<File> found = Stream.of(System.getenv("PATH").split(":", -1))
                .map(folder -> new File(folder, program))
                .filter(File::canExecute)
                .findFirst();
        assumeThat(found).as("%s on the PATH", program).isPresent();
        return found.orElseThrow();
    }

    private void emulate(int width, String scheme) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", 900, "deviceScaleFactor", 1, "mobile", false));
        driver.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
    }

    /** A whole link, or a path at the last link's server. */
    void open(String link) {
        origin = link.startsWith("/") ? origin : link.replaceFirst("(//[^/]+).*", "$1");
        driver.get(link.startsWith("/") ? origin + link : link);
    }

    String url() {
        return driver.getCurrentUrl();
    }

    Object run(String script, Object... arguments) {
        return driver.executeScript(script, arguments);
    }

    /** What each element that matches shows, with single spaces. */
    List<String> texts(String selector) {
        return ((List<?>) run(
                        "return [...document.querySelectorAll(arguments[0])].map(each => each.innerText)", selector))
                .stream()
                        .map(text ->
                                String.valueOf(text).replaceAll("\\s+", " ").strip())
                        .toList();
    }

    static void eventually(ThrowingRunnable assertion) {
        await().atMost(Stack.TIMEOUT).pollInterval(Duration.ofMillis(250)).untilAsserted(assertion);
    }

    /** Waits until one element shows all of the texts. */
    void see(String selector, String... parts) {
        eventually(() -> assertThat(texts(selector))
                .as("%s in: %s", selector, texts("body"))
                .anySatisfy(text -> assertThat(text).contains(parts)));
    }

    /** Waits for a link or a button inside an element, and clicks it. */
    void click(String within, String label) {
        String find =
                "return [...document.querySelectorAll(arguments[0])].find(each => each.innerText.trim() === arguments[1])";
        String selector = within + " :is(a, button)";
        see(selector, label);
        ((WebElement) run(find, selector, label)).click();
    }

    void type(String selector, CharSequence... keys) {
        eventually(() -> assertThat(texts(selector)).as(selector).isNotEmpty());
        driver.findElement(By.cssSelector(selector)).sendKeys(keys);
    }

    void press(CharSequence... keys) {
        new Actions(driver).sendKeys(keys).perform();
    }

    /** Checks that the view fits a phone's width, and leaves its screenshots in target/console. */
    void inspect(String name) throws IOException {
        for (String look : List.of("narrow", "dark", "light")) {
            emulate(look.equals("narrow") ? NARROW : WIDE, look.equals("dark") ? "dark" : "light");
            driver.executeAsyncScript("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))");
            Files.write(
                    Files.createDirectories(Path.of("target/console")).resolve(name + "-" + look + ".png"),
                    driver.getScreenshotAs(OutputType.BYTES));
            assertThat(run("return document.documentElement.scrollWidth <= innerWidth"))
                    .as("%s fits the %s window", name, look)
                    .isEqualTo(true);
            assertThat(run("return getComputedStyle(document.documentElement).backgroundColor")
                            .toString())
                    .matches(look.equals("dark") ? "rgb\\(\\d\\d, .*" : "rgb\\(2\\d\\d, .*");
        }
    }

    /** Script errors and breaches of the content security policy since the last call. A refused call to the API is neither. */
    List<String> errors() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .map(LogEntry::getMessage)
                .filter(message -> !message.matches("(?s)\\S+/api/\\S+ - Failed to load resource.*"))
                .toList();
    }

    @Override
    public void close() {
        driver.quit();
    }
}
