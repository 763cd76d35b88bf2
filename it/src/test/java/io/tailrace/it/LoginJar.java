package io.tailrace.it;

import io.tailrace.sandbox.SandboxOptions;
import io.tailrace.sandbox.layout.Part;
import io.tailrace.support.process.Ports;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.apache.kafka.common.security.authenticator.SaslClientCallbackHandler;
import org.apache.kafka.common.security.plain.PlainLoginModule;

/** A login module and a callback handler that the distribution lacks, as a managed Kafka has them, and a listener to use them on. */
final class LoginJar {
    static final String PASSWORD = "hush-kafka";

    public static final class Login extends PlainLoginModule {}

    public static final class Handler extends SaslClientCallbackHandler {}

    private final String listener = "127.0.0.1:" + Ports.choose(1).get(0);

    SandboxOptions addListener(SandboxOptions options) {
        return options.setting(Part.KAFKA, "listeners", "SASL://" + listener)
                .setting(
                        Part.KAFKA,
                        "listener.security.protocol.map",
                        "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL:SASL_PLAINTEXT")
                .setting(Part.KAFKA, "sasl.enabled.mechanisms", "PLAIN")
                .setting(
                        Part.KAFKA,
                        "listener.name.sasl.plain.sasl.jaas.config",
                        PlainLoginModule.class.getName() + " required user_cdc=\"" + PASSWORD + "\";");
    }

    /** @param password it, or a reference to it */
    Map<String, String> settings(String password) {
        return Map.of(
                "kafka.bootstrap.servers",
                listener,
                "kafka.security.protocol",
                "SASL_PLAINTEXT",
                "kafka.sasl.mechanism",
                "PLAIN",
                "kafka.sasl.client.callback.handler.class",
                Handler.class.getName(),
                "kafka.sasl.jaas.config",
                Login.class.getName() + " required username=\"cdc\" password=\"" + password + "\";");
    }

    /** Returns the folder. */
    static Path writeTo(Path folder) throws IOException {
        Path file = Files.createDirectories(folder).resolve("login.jar");
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(file))) {
            for (Class<?> type : List.of(Login.class, Handler.class)) {
                String name = type.getName().replace('.', '/') + ".class";
                jar.putNextEntry(new JarEntry(name));
                try (InputStream bytes = type.getResourceAsStream("/" + name)) {
                    bytes.transferTo(jar);
                }
            }
        }
        return folder;
    }
}
