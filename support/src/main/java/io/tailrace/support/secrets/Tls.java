package io.tailrace.support.secrets;

import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.security.ssl.DefaultSslEngineFactory;

/** Trust and client certificates, under the names that Kafka's clients use and read by Kafka's code. */
public final class Tls {
    public static final List<String> LOCATIONS = List.of("ssl.truststore.location", "ssl.keystore.location");

    public static final String CERTIFICATES = "ssl.truststore.certificates";

    private static final String DEFAULT_TYPE = "JKS";

    private Tls() {}

    /** Adds the {@code ssl.*} settings, each with the prefix before it. */
    public static ConfigDef define(ConfigDef definition, String prefix) {
        store(definition, prefix + "ssl.truststore", "the certificates to trust. The default is the JVM's.");
        store(definition, prefix + "ssl.keystore", "the client's key and certificate, if the server asks for one.");
        return definition
                .define(
                        prefix + CERTIFICATES,
                        ConfigDef.Type.PASSWORD,
                        null,
                        Importance.LOW,
                        "The certificates to trust as PEM text, in place of a file. Needs the type PEM.")
                .define(
                        prefix + "ssl.key.password",
                        ConfigDef.Type.PASSWORD,
                        null,
                        Importance.LOW,
                        "The password of the client's key.");
    }

    /** Whether parsed settings name a trust store or a key store. */
    public static boolean hasStore(Map<String, ?> settings, String prefix) {
        return settings.get(prefix + CERTIFICATES) != null
                || LOCATIONS.stream()
                        .anyMatch(name -> settings.get(prefix + name) instanceof String path && !path.isEmpty());
    }

    /** Throws {@link ConfigException} if a store cannot be read. The caller must still check the server's name. */
    public static SSLContext context(Map<String, ?> settings, String prefix) {
        Map<String, Object> values = new ConfigDef().withClientSslSupport().parse(Map.of());
        for (String name : define(new ConfigDef(), "").names()) {
            values.put(name, settings.get(prefix + name));
        }
        try (DefaultSslEngineFactory factory = new DefaultSslEngineFactory()) {
            factory.configure(values);
            return factory.sslContext();
        } catch (KafkaException e) {
            throw new ConfigException("Cannot set up TLS (" + e.getMessage() + "). Check the location, type and"
                    + " password in " + prefix + "ssl.truststore.* and " + prefix + "ssl.keystore.*.");
        }
    }

    private static void store(ConfigDef definition, String name, String content) {
        definition
                .define(
                        name + ".location",
                        ConfigDef.Type.STRING,
                        null,
                        Importance.MEDIUM,
                        "Path to a file with " + content)
                .define(
                        name + ".type",
                        ConfigDef.Type.STRING,
                        DEFAULT_TYPE,
                        Importance.LOW,
                        "The format of that file: JKS, PKCS12 or PEM.")
                .define(
                        name + ".password",
                        ConfigDef.Type.PASSWORD,
                        null,
                        Importance.LOW,
                        "The password of that file. Not used for PEM.");
    }
}
