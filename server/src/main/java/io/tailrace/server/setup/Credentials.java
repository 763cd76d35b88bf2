package io.tailrace.server.setup;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.support.errors.SetupException;
import io.tailrace.support.secrets.Tls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;

/**
 * The login and the self-signed certificate of a server's Kafka and registry. They are made at the first start, and the certificate
 * again when the server gets another name.
 *
 * @param password of the login. The key store has its own, which clients never get
 * @param certificate in PEM, on one line
 */
public record Credentials(String password, Path keyStore, String storePassword, String certificate) {
    public static final String USER = "tailrace";

    private static final String DAYS = "36500";

    static Credentials of(ServerFolder folder, String host) throws IOException, InterruptedException {
        Path store = folder.privateFolder("tls").resolve("server.p12");
        String storePassword = folder.random("keystore.password");
        if (!Files.exists(store) || !folder.recall("certificate.host").equals(Optional.of(host))) {
            generate(store, storePassword, host);
            folder.remember("certificate.host", host);
        }
        try {
            byte[] encoded = KeyStore.getInstance(store.toFile(), storePassword.toCharArray())
                    .getCertificate(USER)
                    .getEncoded();
            String pem = "-----BEGIN CERTIFICATE----- " + Base64.getEncoder().encodeToString(encoded)
                    + " -----END CERTIFICATE-----";
            return new Credentials(folder.random("password"), store, storePassword, pem);
        } catch (GeneralSecurityException e) {
            throw new SetupException(
                    "Cannot read " + store
                            + ". Delete it to get a new certificate, and give the agents their file again.",
                    e);
        }
    }

    private static void generate(Path store, String password, String host) throws IOException, InterruptedException {
        Path draft = store.resolveSibling("draft.p12");
        Files.deleteIfExists(draft);
        ProcessBuilder keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin/keytool").toString(),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-alias",
                        USER,
                        "-dname",
                        "CN=Tailrace server",
                        "-startdate",
                        "-1d",
                        "-validity",
                        DAYS,
                        "-ext",
                        "san=" + (host.matches("[\\d.]+|.*:.*") ? "ip:" : "dns:") + host,
                        "-keystore",
                        draft.toString(),
                        "-storetype",
                        "PKCS12",
                        "-storepass:env",
                        "STORE_PASSWORD")
                .redirectErrorStream(true);
        keytool.environment().put("STORE_PASSWORD", password);
        Process process = keytool.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0) {
            throw new SetupException("Cannot make a certificate for " + host + ": " + output.strip());
        }
        Files.move(draft, store, StandardCopyOption.ATOMIC_MOVE);
    }

    public String jaas(String more) {
        return "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"" + USER + "\" password=\""
                + password + "\"" + more + ";";
    }

    /** The settings by which a client trusts the certificate, each with the prefix. */
    public Map<String, String> trust(String prefix) {
        return Map.of(prefix + "ssl.truststore.type", "PEM", prefix + Tls.CERTIFICATES, certificate);
    }

    @Override
    public String toString() {
        return "the server's credentials";
    }
}
