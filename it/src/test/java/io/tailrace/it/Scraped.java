package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.tools.attach.VirtualMachine;
import io.tailrace.sandbox.Sandbox;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Set;
import java.util.stream.Stream;

/** What a process answered to a scrape. */
public record Scraped(String text) {
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    static Scraped from(String address) throws IOException, InterruptedException {
        HttpResponse<String> response = get(address + "/metrics");
        assertThat(response.statusCode()).isEqualTo(200);
        return new Scraped(response.body());
    }

    public static Scraped of(String service) throws IOException, InterruptedException {
        return from(Stack.endpoints().metrics(service));
    }

    /** Attaches Prometheus's JMX exporter to the Connect worker, and returns its address. */
    static String exporterOf(Sandbox sandbox) throws Exception {
        String address;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            address = "127.0.0.1:" + free.getLocalPort();
        }
        VirtualMachine worker =
                VirtualMachine.attach(sandbox.pids().get("connect").toString());
        try {
            worker.loadAgent(
                    Path.of("target/exporter/jmx_prometheus_javaagent.jar")
                            .toAbsolutePath()
                            .toString(),
                    address + ":" + Deploy.PROMETHEUS.resolve("connect-jmx.yml").normalize());
        } finally {
            worker.detach();
        }
        return "http://" + address;
    }

    /** The status code, and then the text. */
    static String health(String service) throws IOException, InterruptedException {
        HttpResponse<String> response = get(Stack.endpoints().metrics(service) + "/health");
        return response.statusCode() + " " + response.body().strip();
    }

    private static HttpResponse<String> get(String url) throws IOException, InterruptedException {
        return HTTP.send(HttpRequest.newBuilder(URI.create(url)).build(), HttpResponse.BodyHandlers.ofString());
    }

    /** The metrics that have a sample. */
    Set<String> names() {
        return Deploy.find("(?m)^(\\w+)[{ ]", text);
    }

    /** Over the samples that have all of these label values. */
    public double sum(String metric, String... values) {
        return text.lines()
                .filter(line -> line.startsWith(metric + "{") || line.startsWith(metric + " "))
                .filter(line -> Stream.of(values).allMatch(value -> line.contains("=\"" + value + "\"")))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .sum();
    }
}
