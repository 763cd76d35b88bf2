package io.tailrace.console.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.support.errors.UnavailableException;
import io.tailrace.support.process.Ports;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The guards, on a real server. A socket sends the headers that Java's HTTP client would not. */
class ConsoleServerTest {
    private static final LoginToken TOKEN = LoginToken.random();
    private static final String LOGIN =
            "Authorization: Bearer " + TOKEN.link("").replace("/#token=", "");
    private static final String HOST = "Host: localhost";
    private static final String ROW = "/api/row";

    record Answer(String secretValue, List<String> path, List<String> key) {}

    private static final ConsoleServer SERVER = new ConsoleServer(
            ConsoleAddress.of("127.0.0.1", 0, List.of("Console.Example"), null, null), TOKEN, call -> {
                if (call.is("GET", "down")) {
                    throw new UnavailableException("Kafka does not answer.");
                }
                return new Answer("<b>hush</b>", call.path(), call.all("key"));
            });

    @AfterAll
    static void stop() {
        SERVER.close();
    }

    private static int port() {
        return URI.create(SERVER.url()).getPort();
    }

    private static String send(String method, String path, String... headers) throws IOException {
        try (Socket socket = new Socket()) {
            socket.connect(Ports.loopback(port()));
            String request = method + " " + path + " HTTP/1.1\r\n" + String.join("\r\n", headers)
                    + "\r\nConnection: close\r\n\r\n";
            socket.getOutputStream().write(request.getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    private static void assertRefused(int status, String answer) {
        assertThat(answer).startsWith("HTTP/1.1 " + status).doesNotContain("hush");
    }

    @Test
    void theApiNeedsTheTokenInItsHeaderEvenOnLoopback() throws IOException {
        assertThat(send("GET", ROW + "?key=a%20b&key=%C3%A9", HOST, LOGIN))
                .startsWith("HTTP/1.1 200")
                .contains("\"version\":1,\"secret_value\":\"<b>hush</b>\"", "[\"a b\",\"é\"]");
        assertRefused(401, send("GET", ROW, HOST));
        assertRefused(401, send("POST", ROW, HOST));
        assertRefused(401, send("GET", ROW, HOST, LOGIN + "0"));
        assertRefused(401, send("GET", ROW, HOST, "Authorization: Bearer "));
        assertRefused(401, send("GET", ROW + "?token=" + LOGIN.split(" ", -1)[2], HOST));
    }

    @ParameterizedTest
    @ValueSource(strings = {"other.example", "localhost.other.example", "127.0.0.1.other.example:80"})
    void aForeignHostGetsNothing(String host) throws IOException {
        assertRefused(403, send("GET", ROW, "Host: " + host, LOGIN));
        assertRefused(403, send("GET", "/", "Host: " + host));
    }

    @ParameterizedTest
    @ValueSource(strings = {"localhost:9999", "127.0.0.1", "[::1]:1", "console.example:443"})
    void itsOwnNamesWorkOnAnyPort(String host) throws IOException {
        assertThat(send("POST", ROW, "Host: " + host, LOGIN, "Origin: http://" + host, "Sec-Fetch-Site: same-origin"))
                .startsWith("HTTP/1.1 200");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Origin: http://other.example",
                "Origin: http://localhost:3000",
                "Origin: null",
                "Sec-Fetch-Site: cross-site",
                "Sec-Fetch-Site: same-site"
            })
    void anotherSiteIsRefusedAlsoWithTheTokenButMayLinkToThePage(String header) throws IOException {
        assertRefused(403, send("POST", ROW, HOST, LOGIN, header));
        assertRefused(403, send("GET", ROW, HOST, LOGIN, header, "Sec-Fetch-Dest: document"));
        assertRefused(403, send("GET", "/", HOST, header, "Sec-Fetch-Dest: iframe"));
        assertThat(send("GET", "/tables/a.b", HOST, header, "Sec-Fetch-Dest: document"))
                .startsWith("HTTP/1.1 200");
    }

    @Test
    void aValueCannotBecomeMarkup() throws IOException {
        assertThat(send("GET", ROW, HOST, LOGIN))
                .contains(
                        "Content-Type: application/json", "X-Content-Type-Options: nosniff", "Cache-Control: no-store");
        assertThat(send("GET", "/", HOST))
                .contains("default-src 'none'; script-src 'self';", "require-trusted-types-for 'script'");
        try (Stream<Path> files = Files.walk(Path.of("src/main/resources"))) {
            assertThat(files.filter(Files::isRegularFile))
                    .isNotEmpty()
                    .allSatisfy(file ->
                            assertThat(file).content(UTF_8).doesNotContainPattern("innerHTML|unsafe-?(?i:html|svg)"));
        }
    }

    @Test
    void onlyThePagesFilesAreServed() throws IOException {
        assertThat(send("GET", "/lib/uplot/dist/uPlot.esm.js", HOST)).contains("text/javascript");
        assertThat(send("GET", "/lib/lit-html/lit-html.js", HOST)).contains("text/javascript");
        assertRefused(404, send("GET", "/assets/types.d.ts", HOST));
        assertRefused(404, send("GET", "/assets/../http/LoginToken.class", HOST));
        assertRefused(405, send("POST", "/", HOST));
    }

    @Test
    void aServerThatIsDownIsNamed() throws IOException {
        assertThat(send("GET", "/api/down", HOST, LOGIN))
                .startsWith("HTTP/1.1 503")
                .contains("\"error\":\"Kafka does not answer.\"");
    }

    @Test
    void anyAddressButLoopbackNeedsTlsAndNoPortIsShared() {
        assertThatThrownBy(() -> ConsoleAddress.of("0.0.0.0", 0, List.of("name"), null, null))
                .hasMessageContaining("needs TLS");
        assertThatThrownBy(() -> ConsoleAddress.of("::", 0, List.of("name"), null, null))
                .hasMessageContaining("needs TLS");
        ConsoleAddress taken = ConsoleAddress.of("127.0.0.1", port(), List.of(), null, null);
        assertThatThrownBy(() -> new ConsoleServer(taken, TOKEN, null)).hasMessageContaining("give --port");
    }

    @Test
    void aTokenFileIsMadeOnceForItsOwnerAndAWeakOneIsRefused(@TempDir Path dir) throws IOException {
        Path file = dir.resolve("token");
        assertThat(LoginToken.keptIn(file).link(""))
                .isEqualTo(LoginToken.keptIn(file).link(""));
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
        Files.writeString(file, "\uFEFF0123456789abcdef\r\n");
        assertThat(LoginToken.keptIn(file).isIn("Bearer 0123456789abcdef")).isTrue();
        Files.writeString(file, "hush\n");
        assertThatThrownBy(() -> LoginToken.keptIn(file))
                .hasMessageContaining("16 to 256")
                .hasMessageNotContaining("hush");
    }
}
