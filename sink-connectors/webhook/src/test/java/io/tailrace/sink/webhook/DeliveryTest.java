package io.tailrace.sink.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.sink.contract.Events;
import io.tailrace.sink.contract.Sink;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.apache.kafka.connect.errors.RetriableException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DeliveryTest {
    private final Events users = new Events("shop", "users").key("id", "int").column("name", "text");
    private final List<Sink> sinks = new ArrayList<>();
    private final AtomicReference<Instant> now =
            new AtomicReference<>(Instant.now().truncatedTo(ChronoUnit.SECONDS));
    private Receiver receiver;

    @BeforeEach
    void start() throws IOException {
        receiver = new Receiver();
    }

    @AfterEach
    void stop() {
        sinks.forEach(Sink::close);
        receiver.close();
    }

    private Sink sink(String... more) {
        Map<String, String> settings =
                new HashMap<>(Map.of("connection.url", receiver.url(), "secret", Receiver.SECRET));
        for (int i = 0; i < more.length; i += 2) {
            settings.put(more[i], more[i + 1]);
        }
        sinks.add(new Sink(new WebhookSinkTask(now::get), settings, false));
        return sinks.get(sinks.size() - 1);
    }

    private List<SinkRecord> rows(int count, int bytes) {
        return IntStream.range(0, count)
                .mapToObj(id -> users.upsert(1, id, "x".repeat(bytes)))
                .toList();
    }

    private static List<String> created(int count) {
        return IntStream.range(0, count).mapToObj(id -> "c" + id + "@1").toList();
    }

    @Test
    void aRequestHasTheDocumentedFormAndIsSigned() {
        sink("connection.authorization", "Bearer abc").put(users.update(1000, List.of(7, "a"), List.of(7, "\"é😀\n")));

        assertThat(receiver.requests).singleElement().satisfies(request -> {
            assertThat(request.status()).isEqualTo(204);
            assertThat(request.headers().getFirst("Content-Type")).isEqualTo("application/json");
            assertThat(request.headers().getFirst("Authorization")).isEqualTo("Bearer abc");
            assertThat(request.body()).isEqualTo("""
                    {"type":"rows.changed","timestamp":"1970-01-01T00:00:00.001Z","data":{"keyspace":"shop","table":"users","events":[\
                    {"op":"u","key":{"id":7},"before":{"id":7,"name":"a"},"after":{"id":7,"name":"\\"é😀\\n"},\
                    "row_version":1000,"cause":"write"}]}}""");
        });
    }

    @Test
    void everyVersionComesInOrderAndADeleteOnce() throws IOException {
        Sink sink = sink();

        sink.put(users.upsert(1, 1, "a"), users.update(2, List.of(1, "a"), List.of(1, "b")), users.delete(3, 1, "b"));
        sink.put(
                users.tombstone(3, 1),
                users.upsert(4, 1, "c"),
                users.tombstone(1, 2),
                Events.unwrapped(users.upsert(1, 3, "d"), false));

        assertThat(receiver.history()).containsExactly("c1@1", "u1@2", "d1@3", "c1@4", "d2@1", "c3@1");
    }

    @Test
    void eitherSecretVerifiesDuringARotation() throws IOException {
        String next = "whsec_" + Base64.getEncoder().encodeToString("the next key of enough bytes".getBytes(UTF_8));
        Sink sink = sink("secret", Receiver.SECRET + " " + next + "\n");

        sink.put(users.upsert(1, 0, "a"));
        receiver.secret = next;
        sink.put(users.upsert(1, 1, "a"));

        assertThat(receiver.history()).isEqualTo(created(2));
    }

    @ParameterizedTest
    @ValueSource(ints = {429, 502, 503, 504})
    void anOutageIsRetriedWithGrowingPausesUnderTheSameId(int status) throws IOException {
        Sink sink = sink();
        receiver.status = body -> status;
        for (int attempt = 0; attempt < 3; attempt++) {
            assertThatThrownBy(() -> sink.put(rows(1, 1)))
                    .isInstanceOf(RetriableException.class)
                    .hasMessageContaining("answers " + status)
                    .hasMessageNotContaining("private-token");
            now.set(now.get().plusSeconds(1));
        }
        receiver.status = body -> 200;
        sink.put(rows(1, 1));

        assertThat(sink.pauses).containsExactly(500L, 1000L, 2000L);
        assertThat(receiver.history()).isEqualTo(created(1));
        assertThat(receiver.requests.stream()
                        .map(request -> request.headers().getFirst("webhook-id"))
                        .distinct())
                .hasSize(1);
        assertThat(receiver.requests.stream()
                        .map(request -> request.headers().getFirst("webhook-timestamp"))
                        .distinct())
                .hasSize(4);
    }

    @ParameterizedTest
    @CsvSource({"429, 90, 90", "503, DATE, 90", "500, 90, 90", "429, 999999999999, 3600", "410, , 3600", "503, soon, 0"
    })
    void nothingIsSentUntilTheTimeThatTheReceiverAsksFor(int status, String header, int seconds) {
        // The receiver checks timestamps against its own clock.
        Instant end = now.get();
        now.set(end.minusSeconds(Math.min(seconds, 200)));
        Instant until = now.get().plusSeconds(seconds);
        if (header != null) {
            receiver.answerHeaders.put(
                    "Retry-After",
                    header.replace(
                            "DATE", DateTimeFormatter.RFC_1123_DATE_TIME.format(until.atOffset(ZoneOffset.UTC))));
        }
        receiver.status = body -> status;
        Sink sink = sink();
        assertThatThrownBy(() -> sink.put(rows(1, 1))).isInstanceOf(RetriableException.class);
        receiver.answerHeaders.clear();
        receiver.status = body -> 204;

        if (seconds > 0) {
            now.set(until.minusMillis(1));
            assertThatThrownBy(() -> sink.put(rows(1, 1))).hasMessageContaining("waits until " + until);
        }
        assertThat(receiver.requests).hasSize(1);
        now.set(until);
        sink.put(rows(1, 1));

        assertThat(receiver.requests).hasSize(2);
    }

    @Test
    void aReceiverThatTakesOneRequestAtATimeStillGetsAWholePollOnce() throws IOException {
        AtomicInteger calls = new AtomicInteger();
        receiver.status = body -> calls.incrementAndGet() % 2 == 0 ? 429 : 204;

        sink().deliver(rows(400, 1000));

        assertThat(receiver.history()).isEqualTo(created(400));
        assertThat(receiver.requests)
                .hasSizeGreaterThan(10)
                .allMatch(request -> request.body().length() < 70_000);
    }

    @ParameterizedTest
    @ValueSource(ints = {301, 302, 307, 308})
    void aRedirectIsNotFollowed(int status) {
        receiver.status = body -> status;
        receiver.answerHeaders.put("Location", "/elsewhere");
        Sink sink = sink();

        sink.put(rows(1, 1));

        assertThat(sink.note().blocked()).contains("Redirects are not followed");
        assertThat(receiver.requests).extracting(Receiver.Request::path).containsExactly("/hook/private-token");
    }

    @ParameterizedTest
    @ValueSource(ints = {400, 422, 500})
    void aTableThatTheReceiverFailsOnWaitsAlone(int status) throws IOException {
        receiver.status = body -> body.contains("\"users\"") ? status : 204;
        Sink sink = sink();

        sink.put(
                users.upsert(1, 1, "a"),
                new Events("shop", "items").key("id", "int").upsert(1, 2));

        assertThat(receiver.history()).containsExactly("c2@1");
        assertThat(sink.note().blocked()).contains("answers " + status);
        assertThat(sink.note().setAside()).isZero();
    }

    @Test
    void requestsShrinkWhileTheReceiverIsTooSlowForThemAndThenGrowAgain() throws IOException {
        receiver.status = body -> {
            boolean isSlow = body.length() > 5000;
            now.set(now.get().plusSeconds(isSlow ? 15 : 0));
            return isSlow ? 504 : 204;
        };
        Sink sink = sink();
        sink.deliver(rows(100, 100));
        assertThat(receiver.history()).isEqualTo(created(100));

        receiver.status = body -> 204;
        sink.put(rows(3000, 100));

        assertThat(receiver.history()).isEqualTo(created(3000));
        assertThat(receiver.requests.get(receiver.requests.size() - 2).body()).hasSizeGreaterThan(15_000);
    }

    @Test
    void requestsShrinkToWhatTheReceiverTakes() throws IOException {
        receiver.status = body -> body.length() > 3000 ? 413 : 204;

        sink().put(rows(100, 500));

        assertThat(receiver.history()).isEqualTo(created(100));
        assertThat(receiver.requests)
                .filteredOn(request -> request.status() == 413)
                .hasSizeLessThan(10);
    }

    @Test
    void aRowThatIsTooLargeIsWithheldUntilItFitsAndItsDeleteArrives() throws IOException {
        receiver.status = body -> body.length() > 3000 ? 413 : 204;
        String large = "x".repeat(5000);
        Sink sink = sink();

        sink.put(
                users.upsert(1, 1, "a"),
                users.update(2, List.of(1, "a"), List.of(1, large)),
                users.delete(9, 2, large));

        assertThat(sink.note().setAsideReason()).contains("413");
        assertThat(receiver.history()).containsExactly("c1@1", "d2@9", "d1@1");
        assertThat(receiver.events().get(2).get("cause").asText()).isEqualTo("withheld");

        sink.put(users.update(3, List.of(1, large), List.of(1, "b")));

        assertThat(receiver.history()).endsWith("u1@3");
        assertThat(sink.note().setAside()).isZero();
    }

    @Test
    void aRowThatFitsAgainInTheSamePollIsNotWithheld() throws IOException {
        receiver.status = body -> body.length() > 3000 ? 413 : 204;

        sink().put(users.upsert(1, 1, "x".repeat(5000)), users.upsert(2, 1, "b"));

        assertThat(receiver.history()).containsExactly("c1@2");
    }

    @Test
    void aReceiverThatHangsOrIsDownIsAnOutage() {
        CompletableFuture<Integer> answer = new CompletableFuture<>();
        receiver.status = body -> answer.join();
        Sink sink = sink("connection.timeout.ms", "200");
        try {
            assertThatThrownBy(() -> sink.put(rows(1, 1)))
                    .isInstanceOf(RetriableException.class)
                    .hasMessageContaining("no answer in time");
        } finally {
            answer.complete(500);
        }
        receiver.close();

        assertThatThrownBy(() -> sink.put(rows(1, 1)))
                .isInstanceOf(RetriableException.class)
                .hasMessageContaining("Cannot reach the webhook at http://127.0.0.1")
                .hasMessageNotContaining("private-token");
    }
}
