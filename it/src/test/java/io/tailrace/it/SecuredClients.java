package io.tailrace.it;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;

/** Runs commands and asks Connect on a {@link SecuredStack}, and keeps all that they say. */
final class SecuredClients {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    final List<String> transcript = new CopyOnWriteArrayList<>();
    private final SecuredStack stack;
    private final Path scratch;

    SecuredClients(SecuredStack stack, Path scratch) {
        this.stack = stack;
        this.scratch = scratch;
    }

    Run.Result run(String user, String command) throws IOException, InterruptedException {
        return run(stack.settings(user), command);
    }

    Run.Result run(Map<String, String> settings, String command) throws IOException, InterruptedException {
        return run(file(settings), command);
    }

    Run.Result run(Path settings, String command) throws IOException, InterruptedException {
        return run(settings, command, "");
    }

    /** In a JVM whose own trust store has the authority. */
    Run.Result runTrusting(Map<String, String> settings, String command) throws IOException, InterruptedException {
        String trust = "-Djavax.net.ssl.trustStore";
        return run(
                file(settings),
                command,
                trust + "=" + stack.certificates.trustStore + " " + trust + "Password=" + Certificates.PASSWORD);
    }

    private Run.Result run(Path settings, String command, String javaOptions) throws IOException, InterruptedException {
        List<Object> arguments = new ArrayList<>(List.of(command.split(" ", -1)));
        arguments.addAll(List.of("--config", settings));
        try (Run run = Run.startWithOptions(scratch, "-Xmx512m " + javaOptions, arguments.toArray())) {
            Run.Result result = run.finish();
            // Rows are what tail is asked for.
            transcript.add((command.startsWith("tail") ? "" : result.out()) + result.err());
            return result;
        }
    }

    /** The example's settings for the Postgres sink, with every secret as a reference. */
    Map<String, String> sink(String role, String password) throws IOException {
        Map<String, String> sink = new HashMap<>();
        JSON.readTree(new File("../examples/postgres-sink.json"))
                .path("config")
                .forEachEntry((name, value) -> sink.put(name, value.asText()));
        sink.put("name", "postgres");
        sink.put("tasks.max", "1");
        sink.put("connection.url", stack.replicaUrl() + "?sslrootcert=" + stack.certificates.authorityPem);
        sink.put("connection.user", role);
        sink.put("connection.password", reference(password));
        for (String client : List.of("consumer", "producer", "admin")) {
            stack.kafkaClient("sink", reference(SecuredStack.KAFKA_PASSWORD))
                    .forEach((name, value) -> sink.put(client + ".override." + name, value));
        }
        sink.put("consumer.override.metadata.max.age.ms", "1000");
        for (String side : List.of("key", "value")) {
            stack.registryClient(reference(RegistryProxy.USER_INFO))
                    .forEach((name, value) -> sink.put(side + ".converter." + name, value));
        }
        return sink;
    }

    /** The command, with a sink's file that names the role which only reads. */
    String verify() throws IOException {
        return verify(stack.replicaUrl() + "?sslrootcert=" + stack.certificates.authorityPem);
    }

    String verify(String url) throws IOException {
        Map<String, String> sink = sink("tailrace_viewer", SecuredStack.POSTGRES_PASSWORD);
        sink.put("connection.url", url);
        return "verify shop.orders --sink-file "
                + Files.writeString(Files.createTempFile(scratch, "sink", ".json"), JSON.writeValueAsString(sink));
    }

    /** The status code, and then the body. */
    String register(Map<String, String> sink) throws IOException {
        return connect("PUT", "/connectors/postgres/config", sink);
    }

    String validate(Map<String, String> sink) throws IOException {
        return connect("PUT", "/connector-plugins/PostgresSinkConnector/config/validate", sink);
    }

    String get(String url) throws IOException {
        return send(HttpRequest.newBuilder(URI.create(url)).build());
    }

    String connect(String method, String path, Map<String, String> body) throws IOException {
        return send(HttpRequest.newBuilder(URI.create(stack.endpoints().connect() + path))
                .method(method, HttpRequest.BodyPublishers.ofString(JSON.writeValueAsString(body)))
                .header("Content-Type", "application/json")
                .build());
    }

    /** The worker answers 409 while it shares out tasks. */
    private String send(HttpRequest request) {
        HttpResponse<String> reply = await().atMost(Stack.TIMEOUT)
                .until(() -> HTTP.send(request, HttpResponse.BodyHandlers.ofString()), any -> any.statusCode() != 409);
        transcript.add(reply.body());
        return reply.statusCode() + " " + reply.body();
    }

    private String reference(String secret) throws IOException {
        return "${file:" + file(Map.of("secret", secret)) + ":secret}";
    }

    private Path file(Map<String, String> settings) throws IOException {
        Properties properties = new Properties();
        properties.putAll(settings);
        Path file = Files.createTempFile(scratch, "settings", ".properties");
        try (OutputStream out = Files.newOutputStream(file)) {
            properties.store(out, null);
        }
        return file;
    }
}
