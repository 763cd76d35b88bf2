package io.tailrace.console.http;

import io.tailrace.support.errors.SetupException;
import io.tailrace.support.settings.TextFile;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.SslConfigs;
import org.apache.kafka.common.security.ssl.DefaultSslEngineFactory;
import org.jspecify.annotations.Nullable;

/**
 * Where the console listens, and the names by which it may be asked.
 *
 * @param names beside loopback's, with the one for links first. An IPv6 address has its brackets
 * @param tls null only on loopback
 */
public record ConsoleAddress(
        InetAddress address,
        int port,
        List<String> names,
        @Nullable SSLContext tls) {
    private static final Pattern LOOPBACK = Pattern.compile("localhost|127(\\.\\d{1,3}){3}|\\[::1]");

    /** @throws SetupException if that would send rows over a network in clear */
    public static ConsoleAddress of(
            String listen, int port, List<String> advertised, @Nullable Path certificate, @Nullable Path key) {
        if (port < 0 || port > 0xffff) {
            throw new SetupException("--port takes a number from 0 to 65535.");
        }
        if ((certificate == null) != (key == null)) {
            throw new SetupException("Give both --tls-cert and --tls-key, or neither.");
        }
        String own = host("--listen", listen);
        InetAddress address;
        try {
            address = InetAddress.getAllByName(own)[0];
        } catch (UnknownHostException e) {
            throw new SetupException("--listen names an unknown host. Give an address of this machine.", e);
        }
        if (certificate == null && !address.isLoopbackAddress()) {
            throw new SetupException("The console shows row values, so it needs TLS on " + own
                    + ". Give --tls-cert and --tls-key, or stay on loopback and use an SSH tunnel.");
        }
        List<String> names = new ArrayList<>(
                advertised.stream().map(name -> host("--advertise", name)).toList());
        if (!address.isAnyLocalAddress()) {
            names.add(own);
        } else if (names.isEmpty()) {
            throw new SetupException(
                    "With --listen " + own + ", give the name that browsers reach this machine by in --advertise.");
        }
        return new ConsoleAddress(
                address, port, List.copyOf(names), certificate == null || key == null ? null : tls(certificate, key));
    }

    private static String host(String option, String typed) {
        String host = typed.strip().replaceFirst("^\\[(.*)]$", "$1").toLowerCase(Locale.ROOT);
        if (!host.matches("[a-z0-9][a-z0-9._-]*|[0-9a-f]*:[0-9a-f]*:[0-9a-f:]*")) {
            throw new SetupException(option + " takes a host name or an IP address, without a port.");
        }
        return host.contains(":") ? "[" + host + "]" : host;
    }

    private static SSLContext tls(Path certificate, Path key) {
        Map<String, Object> settings = new ConfigDef()
                .withClientSslSupport()
                .parse(Map.of(
                        SslConfigs.SSL_KEYSTORE_TYPE_CONFIG, "PEM",
                        SslConfigs.SSL_KEYSTORE_CERTIFICATE_CHAIN_CONFIG, TextFile.read(certificate, 1),
                        SslConfigs.SSL_KEYSTORE_KEY_CONFIG, TextFile.read(key, 1)));
        try (DefaultSslEngineFactory factory = new DefaultSslEngineFactory()) {
            factory.configure(settings);
            return factory.sslContext();
        } catch (KafkaException e) {
            throw new SetupException("Cannot read " + certificate + " and " + key
                    + ". Give a certificate chain in PEM, and a key as openssl pkcs8 -topk8 -nocrypt writes it.");
        }
    }

    /** Whether a Host header means this console. Its port does not count, since a tunnel changes it. */
    boolean isNamedBy(String hostHeader) {
        String host = hostHeader.toLowerCase(Locale.ROOT).replaceFirst(":\\d+$", "");
        return LOOPBACK.matcher(host).matches() || names.contains(host);
    }

    String url(int boundPort) {
        return (tls == null ? "http://" : "https://") + names.get(0) + ":" + boundPort;
    }
}
