package io.tailrace.registry;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.tailrace.registry.RegistryHttp.Reply;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.apache.kafka.common.cache.Cache;
import org.apache.kafka.common.cache.LRUCache;
import org.apache.kafka.common.cache.SynchronizedCache;
import org.jspecify.annotations.Nullable;

/** A client of Confluent's REST API, which Apicurio and others speak too. Safe for many threads. */
public final class HttpSchemaRegistry implements SchemaRegistry {
    private static final int CACHED_SCHEMAS = 4096;
    private static final int RETRIES = 4;
    private static final int INCOMPATIBLE = 409;
    private static final Set<Integer> REFUSALS = Set.of(INCOMPATIBLE, 413, 422);
    private static final Set<Integer> NOT_FOUND = Set.of(40401, 40402, 40403);

    private record Registration(String subject, Schema schema) {}

    private final RegistryHttp http;
    private final String loginNames;
    private final Cache<Registration, Integer> ids = new SynchronizedCache<>(new LRUCache<>(CACHED_SCHEMAS));
    private final Cache<Integer, Schema> schemas = new SynchronizedCache<>(new LRUCache<>(CACHED_SCHEMAS));

    public HttpSchemaRegistry(RegistrySettings settings) {
        http = new RegistryHttp(settings);
        loginNames = settings.loginNames();
    }

    /** A client with no settings but its URL. */
    public static HttpSchemaRegistry at(String url) {
        return new HttpSchemaRegistry(RegistrySettings.of(Map.of(RegistrySettings.URL, url)));
    }

    /** One cheap request for start-up, which throws unless a registry answers at the URL and takes our credentials. */
    public void check() {
        Reply reply = http.send("/schemas/types", null, 0);
        if (reply.status() != 200 || !reply.body().isArray()) {
            throw unusable(reply);
        }
    }

    @Override
    public int register(String subject, Schema schema) {
        return id(subject, schema, "/versions");
    }

    @Override
    public int registerAnew(String subject, Schema schema) {
        ids.remove(new Registration(subject, schema));
        return register(subject, schema);
    }

    /**
     * Soft-deletes the subjects of a topic's keys and values, with their sequels. Their schemas can still be read by id.
     *
     * @throws SchemaRejectedException if the registry denies it
     */
    public void deleteSubjectsOf(String topic) {
        for (String subject : List.of(topic + "-key", topic + "-value")) {
            int parts = 1;
            while (!versions(subject + "-" + (parts + 1)).isEmpty()) {
                parts++;
            }
            // From the last, so that another attempt finds what this one leaves.
            for (int part = parts; part > 0; part--) {
                delete(part == 1 ? subject : subject + "-" + part);
            }
        }
    }

    private void delete(String subject) {
        Reply reply = http.send("DELETE", path(subject), null, RETRIES);
        if (reply.isDenial()) {
            throw new SchemaRejectedException(denial(reply, "subject " + subject));
        }
        if (reply.status() != 200 && reply.status() != 404) {
            throw unusable(reply);
        }
    }

    /**
     * The id of a schema that someone else has registered under the subject.
     *
     * @throws SchemaRejectedException if nobody has
     */
    public int lookUp(String subject, Schema schema) {
        return id(subject, schema, "");
    }

    private int id(String subject, Schema schema, String action) {
        Registration registration = new Registration(subject, schema);
        Integer known = ids.get(registration);
        if (known != null) {
            return known;
        }
        JsonNode request = JsonNodeFactory.instance.objectNode().put("schema", schema.toString());
        Reply reply = ask(subject, action, request);
        if (REFUSALS.contains(reply.status()) || isNotFound(reply)) {
            String refusal =
                    "The schema registry refused a schema for subject " + subject + " (" + reply.message() + ").";
            throw reply.status() == INCOMPATIBLE
                    ? new IncompatibleSchemaException(refusal)
                    : new SchemaRejectedException(refusal);
        }
        int id = idOf(reply);
        ids.put(registration, id);
        return id;
    }

    @Override
    public Schema schema(int id) {
        Schema known = schemas.get(id);
        if (known != null) {
            return known;
        }
        Schema fetched = fetch(id);
        synchronized (schemas) {
            Schema first = schemas.get(id);
            if (first != null) {
                return first;
            }
            schemas.put(id, fetched);
            return fetched;
        }
    }

    private Schema fetch(int id) {
        Reply reply = http.send("/schemas/ids/" + id, null, RETRIES);
        if (reply.isDenial()) {
            check();
            throw new RegistryDeniedException(denial(reply, "schema " + id));
        }
        if (isNotFound(reply)) {
            throw new SchemaRejectedException("The schema registry at " + reply.url() + " has no schema " + id
                    + ". Use the registry that the record's writer used.");
        }
        if (reply.status() != 200 || !reply.body().path("schema").isTextual()) {
            throw unusable(reply);
        }
        try {
            return new Schema.Parser(NameValidator.NO_VALIDATION)
                    .setValidateDefaults(false)
                    .parse(reply.body().path("schema").asText());
        } catch (AvroRuntimeException e) {
            throw new SchemaRejectedException(
                    "Schema " + id + " in the registry at " + reply.url() + " is not a self-contained Avro schema.");
        }
    }

    @Override
    public List<Integer> versions(String subject) {
        Reply list = ask(subject, "/versions", null);
        if (isNotFound(list)) {
            return List.of();
        }
        if (list.status() != 200 || !list.body().isArray()) {
            throw unusable(list);
        }
        Set<Integer> numbers = new TreeSet<>();
        list.body().forEach(number -> numbers.add(number.asInt()));
        List<Integer> found = new ArrayList<>();
        for (int number : numbers) {
            Reply version = ask(subject, "/versions/" + number, null);
            if (!isNotFound(version)) {
                found.add(idOf(version));
            }
        }
        return List.copyOf(found);
    }

    /** A denial is one subject's only if the login is good for something else. If not, it is waited out like an outage. */
    private Reply ask(String subject, String action, @Nullable JsonNode body) {
        Reply reply = http.send(path(subject) + action, body, RETRIES);
        if (reply.isDenial()) {
            check();
            throw new SchemaRejectedException(denial(reply, "subject " + subject));
        }
        return reply;
    }

    private static String denial(Reply reply, String what) {
        return "The schema registry at " + reply.url() + " denied access to " + what + " (HTTP " + reply.status()
                + "). Grant that permission.";
    }

    private int idOf(Reply reply) {
        if (reply.status() != 200 || !reply.body().path("id").isInt()) {
            throw unusable(reply);
        }
        return reply.body().path("id").asInt();
    }

    /** Only the registry's own codes count: a bare 404 comes from a wrong URL, and says nothing of the subject. */
    private static boolean isNotFound(Reply reply) {
        return reply.status() == 404 && NOT_FOUND.contains(reply.errorCode());
    }

    private static String path(String subject) {
        return "/subjects/" + URLEncoder.encode(subject, StandardCharsets.UTF_8).replace("+", "%20");
    }

    private RegistryUnavailableException unusable(Reply reply) {
        if (reply.isDenial()) {
            return new RegistryUnavailableException("The schema registry at " + reply.url() + " denied access (HTTP "
                    + reply.status() + "). Check " + loginNames + ".");
        }
        return new RegistryUnavailableException(reply.url() + " does not answer like a schema registry (HTTP "
                + reply.status() + "). Correct " + RegistrySettings.URL + "; Apicurio's ends in /apis/ccompat/v7.");
    }
}
