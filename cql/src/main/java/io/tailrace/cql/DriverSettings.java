package io.tailrace.cql;

import com.datastax.oss.driver.api.core.config.DriverConfigLoader;
import com.datastax.oss.driver.internal.core.config.typesafe.DefaultDriverConfigLoader;
import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.ConfigSyntax;
import io.tailrace.support.errors.SetupException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The driver's configuration: what we depend on, over the user's file, over defaults that keep the driver small. */
final class DriverSettings {
    private static final String ROOT = "datastax-java-driver";
    private static final String FIXED = """
            basic.contact-points = []
            basic.request.consistency = ONE
            basic.load-balancing-policy.class = DcInferringLoadBalancingPolicy
            advanced.reconnect-on-init = false
            advanced.metadata.schema.enabled = false
            advanced.metadata.token-map.enabled = false
            """;
    private static final String DEFAULTS = """
            basic.request.timeout = 10 seconds
            advanced.protocol.version = V4
            advanced.request.log-warnings = false
            advanced.connection.warn-on-init-error = false
            advanced.prepared-statements.reprepare-on-up.enabled = false
            advanced.timestamp-generator.class = ServerSideTimestampGenerator
            advanced.netty {
              daemon = true
              io-group { size = 1, shutdown.quiet-period = 0 }
              admin-group { size = 1, shutdown.quiet-period = 0 }
              timer.tick-duration = 500 milliseconds
            }
            """;

    private final Config config;

    DriverSettings(@Nullable Path file) {
        try {
            config = ConfigFactory.parseString(FIXED)
                    .atKey(ROOT)
                    .withFallback(file == null ? ConfigFactory.empty() : parse(file))
                    .withFallback(ConfigFactory.parseString(DEFAULTS).atKey(ROOT))
                    .withFallback(ConfigFactory.defaultReference(DriverConfigLoader.class.getClassLoader()))
                    .resolve()
                    .getConfig(ROOT);
        } catch (ConfigException e) {
            // The parser's own message may quote a password.
            String line = e.origin() == null || e.origin().lineNumber() < 0
                    ? ""
                    : " line " + e.origin().lineNumber();
            throw new SetupException(file + line + " is not a valid driver configuration. Check its HOCON syntax.");
        }
    }

    private static Config parse(Path file) {
        if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
            throw new SetupException(
                    "Cannot read the driver configuration " + file + ". Check its path and permissions.");
        }
        Config parsed = ConfigFactory.parseFile(
                file.toFile(),
                ConfigParseOptions.defaults().setSyntax(ConfigSyntax.CONF).setAllowMissing(false));
        if (!parsed.root().containsKey(ROOT)) {
            throw new SetupException(file + " has no " + ROOT + " section. Put the driver's settings inside one.");
        }
        return parsed;
    }

    DriverConfigLoader loader() {
        return new DefaultDriverConfigLoader(() -> config, false);
    }
}
