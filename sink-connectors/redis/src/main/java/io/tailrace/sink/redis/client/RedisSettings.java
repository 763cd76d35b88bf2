package io.tailrace.sink.redis.client;

import io.tailrace.sink.common.settings.SinkSettings;
import io.tailrace.support.secrets.Tls;
import java.util.Map;
import java.util.TreeMap;
import javax.net.ssl.SSLParameters;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigException;
import redis.clients.jedis.ClientSetInfoConfig;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.JedisClientConfig;

/** The Redis sink's settings, and the connections that they describe. */
public final class RedisSettings extends SinkSettings {
    public static final String URL = "connection.url";
    public static final String USER = "connection.user";
    static final String PASSWORD = "connection.password";
    static final String MODE = "mode";
    public static final String KEY_FORMAT = "key.format";

    private static final String MIRROR = "mirror";
    private static final int CONNECT_MILLIS = 5_000;
    private static final int REPLY_MILLIS = 20_000;

    public RedisSettings(Map<String, String> settings) {
        super(definition(), settings);
    }

    public static ConfigDef definition() {
        ConfigDef definition = shared().define(
                        URL,
                        ConfigDef.Type.STRING,
                        ConfigDef.NO_DEFAULT_VALUE,
                        parsedBy(RedisUrls::parse, "redis://host:port/database"),
                        Importance.HIGH,
                        "The server, as redis://host:port/database, or rediss:// for TLS. For a cluster, one or more of"
                                + " its nodes, with commas.")
                .define(USER, ConfigDef.Type.STRING, null, Importance.HIGH, "The ACL user, if not the default one.")
                .define(PASSWORD, ConfigDef.Type.PASSWORD, null, Importance.HIGH, "The user's password.")
                .define(
                        MODE,
                        ConfigDef.Type.STRING,
                        MIRROR,
                        ConfigDef.ValidString.in(MIRROR, "invalidate"),
                        Importance.HIGH,
                        "mirror keeps each row as JSON under its key; invalidate deletes a row's keys when it changes.")
                .define(
                        KEY_FORMAT,
                        ConfigDef.Type.STRING,
                        "${keyspace}:${table}:${key}",
                        new ConfigDef.NonNullValidator(),
                        Importance.MEDIUM,
                        "A row's key, from ${keyspace}, ${table}, ${topic} and ${key}, its escaped primary key. For one"
                                + " table, set key.format.<keyspace>.<table> to templates of its columns, with commas,"
                                + " such as user:${id},email:${email}.");
        return Tls.define(definition, "");
    }

    public boolean mirrors() {
        return getString(MODE).equals(MIRROR);
    }

    /** {@link #KEY_FORMAT} and each table's own, by the name of the setting. */
    public Map<String, String> keyFormats() {
        Map<String, String> formats = new TreeMap<>();
        originalsWithPrefix(KEY_FORMAT + ".", false)
                .forEach((name, text) -> formats.put(name, text == null ? "" : text.toString()));
        formats.put(KEY_FORMAT, getString(KEY_FORMAT));
        return formats;
    }

    public boolean statesKeyFormat() {
        return originals().containsKey(KEY_FORMAT);
    }

    public RedisUrls servers() {
        return RedisUrls.parse(String.valueOf(getString(URL)));
    }

    /** Throws {@link ConfigException} if the settings do not go together, or a certificate cannot be read. */
    public JedisClientConfig client() {
        RedisUrls servers = servers();
        if (getString(USER) != null && secret(PASSWORD) == null) {
            throw new ConfigException("Set " + PASSWORD + " too, or Redis takes the sink for its default user.");
        }
        DefaultJedisClientConfig.Builder client = DefaultJedisClientConfig.builder()
                .user(getString(USER))
                .password(secret(PASSWORD))
                .database(servers.database())
                .clientName("tailrace")
                .clientSetInfoConfig(ClientSetInfoConfig.DISABLED)
                .connectionTimeoutMillis(CONNECT_MILLIS)
                .socketTimeoutMillis(REPLY_MILLIS);
        if (servers.useTls()) {
            // Without this, Jedis takes any trusted certificate, whatever host it is for.
            SSLParameters checkName = new SSLParameters();
            checkName.setEndpointIdentificationAlgorithm("HTTPS");
            client.ssl(true)
                    .sslSocketFactory(Tls.context(values(), "").getSocketFactory())
                    .sslParameters(checkName);
        } else if (!originalsWithPrefix("ssl.").isEmpty()) {
            throw new ConfigException("The ssl.* settings need rediss:// in " + URL + ". redis:// is not encrypted.");
        }
        return client.build();
    }
}
