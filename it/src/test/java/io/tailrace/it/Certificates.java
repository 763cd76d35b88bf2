package io.tailrace.it;

import io.tailrace.support.secrets.Tls;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import org.apache.kafka.common.config.types.Password;

/** An authority that no JVM knows, and one certificate of it. That names 127.0.0.1, so localhost is another host. */
final class Certificates {
    static final String PASSWORD = "hush-store";

    /** PKCS12, with the key and its chain. */
    final Path keyStore;
    /** PKCS12, with the authority. */
    final Path trustStore;

    final Path authorityPem;
    final String certificatePem;
    final String keyPem;

    Certificates(Path dir) throws IOException, InterruptedException, GeneralSecurityException {
        Path both = dir.resolve("authority.p12");
        generate(both, "-alias", "authority", "-dname", "CN=authority", "-ext", "bc:c");
        generate(both, "-alias", "server", "-dname", "CN=server", "-ext", "san=ip:127.0.0.1", "-signer", "authority");
        KeyStore made = KeyStore.getInstance(both.toFile(), PASSWORD.toCharArray());
        Key key = made.getKey("server", PASSWORD.toCharArray());
        Certificate authority = made.getCertificate("authority");

        KeyStore keys = empty();
        keys.setKeyEntry("server", key, PASSWORD.toCharArray(), made.getCertificateChain("server"));
        keyStore = save(keys, dir.resolve("keys.p12"));
        KeyStore trust = empty();
        trust.setCertificateEntry("authority", authority);
        trustStore = save(trust, dir.resolve("trust.p12"));
        authorityPem = Files.writeString(dir.resolve("ca.pem"), pem("CERTIFICATE", authority.getEncoded()));
        certificatePem = pem("CERTIFICATE", made.getCertificate("server").getEncoded());
        keyPem = pem("PRIVATE KEY", key.getEncoded());
    }

    /** Shows the certificate, and trusts the authority. */
    SSLContext context() {
        return Tls.context(
                Map.of(
                        "ssl.keystore.type",
                        "PKCS12",
                        "ssl.keystore.location",
                        keyStore.toString(),
                        "ssl.keystore.password",
                        new Password(PASSWORD),
                        "ssl.truststore.type",
                        "PEM",
                        "ssl.truststore.location",
                        authorityPem.toString()),
                "");
    }

    private static void generate(Path store, String... options) throws IOException, InterruptedException {
        List<String> keytool =
                new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/keytool", "-genkeypair"));
        keytool.addAll(List.of("-keyalg", "EC", "-keystore", store.toString(), "-storepass", PASSWORD));
        keytool.addAll(List.of(options));
        try (Run run = new Run(store.getParent(), keytool)) {
            run.finish().assertStatus(0);
        }
    }

    private static KeyStore empty() throws IOException, GeneralSecurityException {
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        return store;
    }

    private static Path save(KeyStore store, Path file) throws IOException, GeneralSecurityException {
        try (OutputStream out = Files.newOutputStream(file)) {
            store.store(out, PASSWORD.toCharArray());
        }
        return file;
    }

    private static String pem(String kind, byte[] der) {
        String lines = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
        return "-----BEGIN " + kind + "-----\n" + lines + "\n-----END " + kind + "-----\n";
    }
}
