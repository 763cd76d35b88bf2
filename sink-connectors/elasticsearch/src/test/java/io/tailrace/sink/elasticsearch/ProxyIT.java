package io.tailrace.sink.elasticsearch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.tailrace.sink.contract.Cql;
import io.tailrace.sink.contract.Events;
import io.tailrace.sink.contract.Sink;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.apache.kafka.connect.errors.RetriableException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Answers that a real server cannot be made to give at will, from a proxy in front of one. */
class ProxyIT {
    private static final Server SERVER = Server.ELASTICSEARCH;

    private record Answer(int status, String body) {}

    private final Queue<Answer> faults = new ConcurrentLinkedQueue<>();
    private final List<Integer> bulkSizes = new CopyOnWriteArrayList<>();
    private final List<String> logins = new CopyOnWriteArrayList<>();
    private final HttpClient client = HttpClient.newHttpClient();
    private final String keyspace = "proxy" + System.nanoTime();
    private final Events events = new Events(keyspace, "t").key("id", "int");
    private final List<SinkRecord> batch = List.of(events.upsert(1, 1), events.upsert(1, 2));
    private final Queue<Runnable> beforeMapping = new ConcurrentLinkedQueue<>();
    private final Queue<Runnable> beforeBulk = new ConcurrentLinkedQueue<>();
    private Server behind = SERVER;
    private HttpServer proxy;

    @BeforeEach
    void start() throws IOException {
        proxy = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        proxy.createContext("/base/", this::answer);
        proxy.start();
    }

    @AfterEach
    void stop() {
        proxy.stop(0);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            200 | {'items': [{'index': {'status': 201}}, {'index': {'status': 429, 'error': {'reason': 'secret'}}}, {}]}
            200 | {'items': [{'index': {'status': 201}}, {'index': {'status': 503}}, {}]}
            200 | {'items': [{'index': {'status': 201}}]}
            200 | <html>
            429 | {}
            502 | <html>
            """)
    void aBatchIsOfferedAgainUntilEveryItemHasLanded(int status, String body) {
        assertRetried(sink(), new Answer(status, body.replace('\'', '"')));
    }

    @Test
    void theNextUrlIsUsedWhenOneFails() {
        faults.add(new Answer(503, "{}"));

        sink("connection.url", url() + ", " + SERVER.url()).put(batch);

        assertThat(faults).isEmpty();
        assertThat(SERVER.ids(keyspace + ".t")).hasSize(2);
    }

    @Test
    void aTaskThatIsSecondToMapAVectorRejectsNothing() {
        events.column("v", Cql.list(Cql.type("float")).parameter("cql.type", "vector"), 1);
        Sink first = new Sink(new ElasticsearchSinkTask(), SERVER.settings(), false);
        beforeMapping.add(() -> first.put(events.upsert(1, 1, List.of(1f, 2f))));
        Sink second = sink();

        second.put(events.upsert(1, 2, List.of(3f, 4f)));

        assertThat(second.reasons).isEmpty();
        assertThat(SERVER.ids(keyspace + ".t")).containsExactlyInAnyOrder("1", "2");
    }

    @ParameterizedTest
    @CsvSource({"ELASTICSEARCH, false", "ELASTICSEARCH, true", "OPENSEARCH, false", "OPENSEARCH, true"})
    void anIndexThatIsDeletedJustBeforeAWriteIsNotMadeWithGuessedMappings(Server server, boolean isDelete) {
        behind = server;
        String index = keyspace + ".t";
        events.column("ip", "inet");
        beforeBulk.add(() -> server.call("DELETE", index, ""));
        Sink sink = sink("retry.backoff.ms", "10");

        sink.deliver(List.of(isDelete ? events.tombstone(1, 2) : events.upsert(1, 1, "192.0.2.1")));
        sink.deliver(List.of(events.upsert(2, 1, "192.0.2.1")));

        assertThat(beforeBulk).isEmpty();
        assertThat(server.mapping(index).path("dynamic").asText()).isEqualTo("false");
        assertThat(server.ids(index, "{'term': {'ip': '192.0.2.0/24'}}")).containsExactly("1");
    }

    @ParameterizedTest
    @EnumSource(Server.class)
    void aWriteThatWasMeantForAReplacedIndexDoesNotReachItsSuccessor(Server server) {
        behind = server;
        Events remade = new Events(keyspace, "t").key("id", Cql.type("text"), 2);
        Sink other = new Sink(new ElasticsearchSinkTask(), server.settings("name", "other"), false);
        beforeBulk.add(() -> other.deliver(List.of(remade.upsert(5, "1"))));

        sink("retry.backoff.ms", "10").deliver(List.of(events.tombstone(9, 1)));

        assertThat(beforeBulk).isEmpty();
        assertThat(server.sources(keyspace + ".t")).containsExactly(Server.json("{'id': '1'}"));
    }

    @Test
    void noRequestIsLargerThanAsked() {
        sink("bulk.size.bytes", "500")
                .put(IntStream.range(0, 50).mapToObj(i -> events.upsert(1, i)).toList());

        assertThat(bulkSizes).hasSizeBetween(5, 12).allMatch(size -> size <= 500);
        assertThat(SERVER.ids(keyspace + ".t")).hasSize(50);
    }

    /** This distribution of Elasticsearch cannot issue a key: it lacks an analyzer that its security index needs. */
    @Test
    void anApiKeyGoesWithEveryRequest() {
        sink("connection.api.key", "aWQ6a2V5").put(batch);

        assertThat(logins).containsOnly("ApiKey aWQ6a2V5");
        assertThat(SERVER.ids(keyspace + ".t")).hasSize(2);
    }

    @ParameterizedTest
    @EnumSource(Server.class)
    void validationAcceptsARealServer(Server server) {
        assertThat(ValidationTest.problems(server.settings())).isEmpty();
    }

    @Test
    void validationKnowsAServerOfAnotherKind() {
        assertThat(ValidationTest.problems(Map.of("connection.url", url().replace("/base/", "/other"))))
                .singleElement()
                .asString()
                .contains("does not answer as Elasticsearch", "404");
    }

    private void assertRetried(Sink sink, Answer fault) {
        faults.add(fault);
        assertThatThrownBy(() -> sink.put(batch))
                .isInstanceOf(RetriableException.class)
                .hasMessageNotContaining("secret");
        sink.put(batch);

        assertThat(sink.rejected).isEmpty();
        assertThat(SERVER.ids(keyspace + ".t")).containsExactlyInAnyOrder("1", "2");
    }

    private String url() {
        return "http://127.0.0.1:" + proxy.getAddress().getPort() + "/base/";
    }

    private Sink sink(String... more) {
        Map<String, String> settings = SERVER.settings(more);
        settings.replace("connection.url", SERVER.url(), url());
        return new Sink(new ElasticsearchSinkTask(), settings, true);
    }

    private void answer(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().toString().substring("/base".length());
        byte[] body = exchange.getRequestBody().readAllBytes();
        logins.add(exchange.getRequestHeaders().getFirst("Authorization"));
        Answer answer = null;
        if (path.contains(keyspace + ".t/_bulk")) {
            Optional.ofNullable(beforeBulk.poll()).ifPresent(Runnable::run);
            bulkSizes.add(body.length);
            answer = faults.poll();
        }
        if (path.contains("_mapping") && !beforeMapping.isEmpty()) {
            beforeMapping.remove().run();
        }
        if (answer == null) {
            HttpRequest request = HttpRequest.newBuilder(URI.create(behind.url() + path))
                    .header(
                            "Content-Type",
                            Objects.requireNonNullElse(
                                    exchange.getRequestHeaders().getFirst("Content-Type"), "application/json"))
                    .method(exchange.getRequestMethod(), HttpRequest.BodyPublishers.ofByteArray(body))
                    .build();
            HttpResponse<String> real = client.sendAsync(request, HttpResponse.BodyHandlers.ofString())
                    .join();
            answer = new Answer(real.statusCode(), real.body());
        }

        byte[] bytes = answer.body().getBytes(StandardCharsets.UTF_8);
        exchange.sendResponseHeaders(answer.status(), bytes.length);
        exchange.getResponseBody().write(bytes);
        exchange.close();
    }
}
