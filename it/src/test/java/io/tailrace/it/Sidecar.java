package io.tailrace.it;

import static io.tailrace.it.ApiServer.JSON;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import org.yaml.snakeyaml.Yaml;

/** What an example in {@code deploy/k8ssandra} adds to a node's pod. */
record Sidecar(JsonNode containers, JsonNode volumes) {
    static final String CLUSTER = "k8ssandra-cluster.yaml";
    static final String DATACENTER = "cassandra-datacenter.yaml";

    static Sidecar ofCluster() throws IOException {
        JsonNode cassandra = read(CLUSTER).at("/spec/cassandra");
        return new Sidecar(cassandra.required("containers"), cassandra.requiredAt("/extraVolumes/volumes"));
    }

    static Sidecar ofDatacenter() throws IOException {
        JsonNode pod = read(DATACENTER).at("/spec/podTemplateSpec/spec");
        return new Sidecar(pod.required("containers"), pod.required("volumes"));
    }

    static JsonNode read(String example) throws IOException {
        return JSON.valueToTree(new Yaml().load(Files.readString(ApiServer.SIDECARS.resolve(example))));
    }

    /** The spec of a node's pod with the user and the volumes that cass-operator gives it, and no container but the agent. */
    ObjectNode pod() throws IOException {
        ObjectNode spec = (ObjectNode) JSON.readTree("""
                {"securityContext": {"runAsUser": 999, "runAsGroup": 999, "fsGroup": 999, "runAsNonRoot": true},
                 "volumes": [{"name": "server-config", "emptyDir": {}},
                             {"name": "server-data", "persistentVolumeClaim": {"claimName": "server-data"}}]}
                """);
        volumes.forEach(spec.withArrayProperty("volumes")::add);
        spec.putArray("containers").add(containers.required(1));
        return spec;
    }
}
