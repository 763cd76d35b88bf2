package io.tailrace.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The container of a pod's spec as a process, with its user, variables and mounts, on a loopback address of its own. */
final class Pod implements AutoCloseable {
    /**
     * @param extraJars what an image built on Tailrace's adds
     * @param folders volumes by name that outlive the pod, or that another container fills
     * @param hosts the Services, as lines of a hosts file
     */
    record Cluster(ApiServer server, Path scratch, Path extraJars, Map<String, Path> folders, String hosts) {}

    private final Cluster cluster;
    private final JsonNode container;
    private final String address;
    private final Path dir;
    private final Jail jail;
    private final Run process;

    Pod(Cluster cluster, JsonNode spec, String address) throws IOException, InterruptedException {
        this.cluster = cluster;
        this.container = spec.requiredAt("/containers/0");
        this.address = address;
        dir = Files.createTempDirectory(
                cluster.scratch(), container.path("name").asText());
        jail = new Jail(dir, spec.requiredAt("/securityContext/runAsUser").asInt(), cluster.hosts());
        addImage();
        addVariables();
        for (JsonNode mount : container.path("volumeMounts")) {
            Path folder = volume(spec, mount.path("name").asText());
            jail.add(
                    mount.path("readOnly").asBoolean() ? "--ro-bind" : "--bind",
                    folder,
                    mount.path("mountPath").asText());
        }
        List<String> command = new ArrayList<>(container.has("command") ? List.of() : List.of("tailrace"));
        container.path("command").forEach(word -> command.add(word.asText()));
        container.path("args").forEach(word -> command.add(word.asText()));
        process = new Run(dir, jail.command(command));
    }

    private void addImage() throws IOException {
        for (String part : List.of("bin", "lib", "plugins", "servers/kafka")) {
            jail.add("--ro-bind", Archives.HOME.resolve(part), "/opt/tailrace/" + part);
        }
        jail.add("--ro-bind", cluster.extraJars(), "/opt/tailrace/extra");
        jail.add("--clearenv", "--setenv", "PATH", "/opt/tailrace/bin:" + Jail.JAVA_HOME + "/bin:/usr/bin:/bin");
        Deploy.find("(?m)^ENV (.*)", Files.readString(Path.of("../Dockerfile")))
                .forEach(variable -> jail.add("--setenv").add((Object[]) variable.split("=", 2)));
    }

    private void addVariables() throws IOException, InterruptedException {
        for (JsonNode source : container.path("envFrom")) {
            data("secret", source.path("secretRef")).forEach((name, value) -> jail.add("--setenv", name, value));
        }
        for (JsonNode variable : container.path("env")) {
            boolean isAddress =
                    variable.at("/valueFrom/fieldRef/fieldPath").asText().equals("status.podIP");
            jail.add(
                    "--setenv",
                    variable.path("name").asText(),
                    isAddress ? address : variable.required("value").asText());
        }
    }

    /** As the kubelet does, it makes each file a link that leads through another. */
    private Path volume(JsonNode spec, String name) throws IOException, InterruptedException {
        if (cluster.folders().containsKey(name)) {
            return cluster.folders().get(name);
        }
        JsonNode volume = named(spec.path("volumes"), name);
        Map<String, String> files =
                new HashMap<>(volume.has("configMap") ? data("configmap", volume.path("configMap")) : Map.of());
        for (JsonNode source : volume.at("/projected/sources")) {
            files.putAll(data("secret", source.path("secret")));
        }
        Path folder = dir.resolve(name);
        Path version = Files.createDirectories(folder.resolve("..1"));
        Files.createSymbolicLink(folder.resolve("..data"), version.getFileName());
        for (Map.Entry<String, String> file : files.entrySet()) {
            Files.writeString(version.resolve(file.getKey()), file.getValue());
            Files.createSymbolicLink(folder.resolve(file.getKey()), Path.of("..data", file.getKey()));
        }
        return folder;
    }

    private Map<String, String> data(String kind, JsonNode reference) throws IOException, InterruptedException {
        Map<String, String> data = new HashMap<>();
        JsonNode stored =
                cluster.server().get(kind + "/" + reference.required("name").asText());
        stored.path("data")
                .properties()
                .forEach(entry -> data.put(entry.getKey(), entry.getValue().asText()));
        if (kind.equals("secret")) {
            data.replaceAll((key, value) -> new String(Base64.getDecoder().decode(value), UTF_8));
        }
        return data;
    }

    private static JsonNode named(JsonNode list, String name) {
        return list.valueStream()
                .filter(each -> each.path("name").asText().equals(name))
                .findFirst()
                .orElseThrow();
    }

    /** Until every probe that it has succeeds. */
    void awaitProbes() {
        List<JsonNode> probes = container.findValues("httpGet");
        assertThat(probes).isNotEmpty();
        for (JsonNode probe : probes) {
            JsonNode port =
                    named(container.path("ports"), probe.path("port").asText()).path("containerPort");
            URI url = URI.create(
                    "http://" + address + ":" + port + probe.path("path").asText());
            HttpRequest request =
                    HttpRequest.newBuilder(url).timeout(Duration.ofSeconds(15)).build();
            HttpClient client = HttpClient.newHttpClient();
            await(url.toString())
                    .atMost(Stack.TIMEOUT)
                    .pollInterval(Duration.ofMillis(500))
                    .ignoreExceptions()
                    .failFast(() -> assertThat(process.isAlive()).as(log()).isTrue())
                    .until(() -> client.send(request, HttpResponse.BodyHandlers.discarding())
                                    .statusCode()
                            == 200);
        }
    }

    /** As {@code kubectl exec} would. */
    Run.Result exec(String command) throws IOException, InterruptedException {
        try (Run run = new Run(dir, jail.command(List.of(command.split(" ", -1))))) {
            return run.finish();
        }
    }

    Run.Result finish() throws IOException, InterruptedException {
        return process.finish();
    }

    String log() throws IOException {
        return process.errSoFar();
    }

    /** Sends SIGTERM to the container's first process alone, and waits for its end. */
    @Override
    public void close() {
        process.interruptChildren();
    }
}
