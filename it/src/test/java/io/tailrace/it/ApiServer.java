package io.tailrace.it;

import static org.assertj.core.api.Assumptions.assumeThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.support.process.ChildProcess;
import io.tailrace.support.process.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A real Kubernetes API server and its etcd on loopback, with no nodes. Its clients get its kubeconfig and nothing of the
 * user's, and work in a namespace that admits only what the restricted Pod Security Standard allows.
 */
final class ApiServer implements AutoCloseable {
    static final Path CHART = Path.of("../deploy/helm/tailrace");
    static final Path SIDECARS = Path.of("../deploy/k8ssandra");
    static final ObjectMapper JSON = new ObjectMapper();

    private final Path dir;
    private final List<Run> processes = new ArrayList<>();

    private ApiServer(Path dir) {
        this.dir = dir;
    }

    /** Skips the test where a program is not installed. */
    static ApiServer start(Path dir) throws Exception {
        for (String program : List.of("etcd", "kube-apiserver", "kubectl", "helm")) {
            assumeThat(ChildProcess.isOnPath(program))
                    .as("%s on the PATH", program)
                    .isTrue();
        }
        ApiServer server = new ApiServer(dir);
        try {
            server.launch();
            server.kubectl("create", "namespace", "cdc").assertStatus(0);
            server.kubectl("label", "namespace", "cdc", "pod-security.kubernetes.io/enforce=restricted")
                    .assertStatus(0);
            server.kubectl("create", "serviceaccount", "default").assertStatus(0);
            return server;
        } catch (Exception | AssertionError e) {
            server.close();
            throw e;
        }
    }

    private void launch() throws IOException, InterruptedException, GeneralSecurityException {
        List<Integer> ports = Ports.choose(3);
        String etcd = "http://127.0.0.1:" + ports.get(0);
        Certificates certificates = new Certificates(dir);
        Path key = Files.writeString(dir.resolve("server.key"), certificates.keyPem);
        Path certificate = Files.writeString(dir.resolve("server.crt"), certificates.certificatePem);
        String token = UUID.randomUUID().toString();
        Files.writeString(dir.resolve("kubeconfig"), """
                apiVersion: v1
                kind: Config
                clusters: [{name: test, cluster: {server: "https://127.0.0.1:%d", certificate-authority: "%s"}}]
                users: [{name: test, user: {token: "%s"}}]
                contexts: [{name: test, context: {cluster: test, user: test, namespace: cdc}}]
                current-context: test
                """.formatted(ports.get(2), certificates.authorityPem, token));
        processes.add(run(
                "etcd",
                "--data-dir=" + dir.resolve("etcd"),
                "--listen-client-urls=" + etcd,
                "--advertise-client-urls=" + etcd,
                "--listen-peer-urls=http://127.0.0.1:" + ports.get(1)));
        Run server = run(
                "kube-apiserver",
                "--etcd-servers=" + etcd,
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none",
                "--secure-port=" + ports.get(2),
                "--tls-cert-file=" + certificate,
                "--tls-private-key-file=" + key,
                "--token-auth-file=" + Files.writeString(dir.resolve("tokens"), token + ",test,test,system:masters\n"),
                "--service-account-issuer=test",
                "--service-account-key-file=" + certificate,
                "--service-account-signing-key-file=" + key,
                "--service-cluster-ip-range=10.0.0.0/24");
        processes.add(0, server);
        await().atMost(Duration.ofMinutes(2))
                .pollInterval(Duration.ofSeconds(1))
                .untilAsserted(() -> kubectl("get", "--raw=/readyz").assertStatus(0));
    }

    Run.Result kubectl(Object... arguments) throws IOException, InterruptedException {
        return client("kubectl", arguments);
    }

    Run.Result helm(Object... arguments) throws IOException, InterruptedException {
        return client("helm", arguments);
    }

    /** Takes an unknown field or a warning for an error. */
    Run.Result create(Object manifest, String... options) throws IOException, InterruptedException {
        Path file = manifest instanceof Path path
                ? path
                : Files.writeString(Files.createTempFile(dir, "manifest", ".yaml"), manifest.toString());
        return kubectl(Stream.concat(
                        Stream.of("create", "--validate=strict", "--warnings-as-errors", "-f", file),
                        Stream.of(options))
                .toArray());
    }

    JsonNode get(String kindAndName) throws IOException, InterruptedException {
        return JSON.readTree(
                kubectl("get", kindAndName, "-o", "json").assertStatus(0).out());
    }

    private Run.Result client(String program, Object... arguments) throws IOException, InterruptedException {
        Stream<Object> own = Stream.of(program, "--kubeconfig=" + dir.resolve("kubeconfig"));
        try (Run run = run(Stream.concat(own, Stream.of(arguments)).toArray())) {
            return run.finish();
        }
    }

    private Run run(Object... command) throws IOException {
        Stream<String> clean = Stream.of("env", "-i", "PATH=" + System.getenv("PATH"), "HOME=" + dir);
        return new Run(
                dir,
                Stream.concat(clean, Stream.of(command).map(String::valueOf)).toList());
    }

    @Override
    public void close() {
        processes.forEach(Run::close);
    }
}
