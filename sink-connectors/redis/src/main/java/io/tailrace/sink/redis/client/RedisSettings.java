package io.tailrace.sink.redis.client;

import io.tailrace.sink.common.settings.SinkSettings;
import io.tailrace.support.secrets.Tls;
import java.util.Map;
import java.util.TreeMap;
import javax.net.ssl.SSLParameters;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.ClientSetInfoConfig;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.JedisClientConfig;

/** The Redis sink's settings, and the connections that they describe. */
public final class RedisSettings extends SinkSettings {
    public static final String URL = "connection.url";
    public static final String USER = "connection.user";
    public static final String PASSWORD = "connection.password";
    static final String SENTINEL_USER = "sentinel.user";
    static final String SENTINEL_PASSWORD = "sentinel.password";
    static final String MODE = "mode";
    public static final String KEY_FORMAT = "key.format";

    public static final String INVALIDATE = "invalidate";

    private static final String MIRROR = "mirror";
    private static final int CONNECT_MILLIS = 5_000;
    private static final int REPLY_MILLIS = 20_000;

    /** Writes wait for it, and another sentinel can answer as well. */
    private static final int SENTINEL_MILLIS = 2_000;

    private @Nullable Sentinels sentinels;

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
                        "URL of the server, as redis://host:port/database, or rediss:// for TLS. For a cluster, a comma-separated"
                                + " list of one or more of its nodes. For Sentinel, redis-sentinel://host:port,host:port/database#name.")
                .define(USER, ConfigDef.Type.STRING, null, Importance.HIGH, "ACL user name, if not the default user.")
                .define(PASSWORD, ConfigDef.Type.PASSWORD, null, Importance.HIGH, "Password of that user.")
                .define(
                        SENTINEL_USER,
                        ConfigDef.Type.STRING,
                        null,
                        Importance.LOW,
                        "ACL user name at the sentinels, if not the default user.")
                .define(
                        SENTINEL_PASSWORD,
                        ConfigDef.Type.PASSWORD,
                        null,
                        Importance.LOW,
                        "Password at the sentinels, if they ask for one.")
                .define(
                        MODE,
                        ConfigDef.Type.STRING,
                        MIRROR,
                        ConfigDef.ValidString.in(MIRROR, INVALIDATE),
                        Importance.HIGH,
                        "Write mode: mirror stores each row as JSON; invalidate deletes a row's keys when it changes.")
                .define(
                        KEY_FORMAT,
                        ConfigDef.Type.STRING,
                        "${keyspace}:${table}:${key}",
                        new ConfigDef.NonNullValidator(),
                        Importance.MEDIUM,
                        "Template of a row's key, with ${keyspace}, ${table}, ${topic} and ${key}, the escaped primary key. For"
                                + " one table, set key.format.<keyspace>.<table> to a comma-separated list of templates with"
                                + " its columns, such as user:${id},email:${email}. In invalidate mode, a template within"
                                + " members() names a set, and every key that is listed in it is deleted.");
        return Tls.define(definition, "");
    }

    @Override
    public boolean takesEvents() {
        return !mirrors();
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

    public RedisUrls urls() {
        return RedisUrls.parse(String.valueOf(getString(URL)));
    }

    /** Throws {@link ConfigException} if the settings do not go together, or a certificate cannot be read. */
    public JedisClientConfig client() {
        return client(USER, PASSWORD)
                .database(urls().database())
                .clientName("tailrace")
                .connectionTimeoutMillis(CONNECT_MILLIS)
                .socketTimeoutMillis(REPLY_MILLIS)
                .build();
    }

    /** Null unless the URL names sentinels. All the clients of a task share them, and so agree on the primary. */
    synchronized @Nullable Sentinels sentinels() {
        RedisUrls urls = urls();
        if (sentinels == null && urls.primaryName() != null) {
            sentinels = new Sentinels(
                    urls.seeds(),
                    urls.primaryName(),
                    client(SENTINEL_USER, SENTINEL_PASSWORD)
                            .timeoutMillis(SENTINEL_MILLIS)
                            .build());
        }
        return sentinels;
    }

    private DefaultJedisClientConfig.Builder client(String user, String password) {
        if (getString(user) != null && secret(password) == null) {
            throw new ConfigException("Set " + password + " too, or Redis takes the sink for its default user.");
        }
        DefaultJedisClientConfig.Builder client = DefaultJedisClientConfig.builder()
                .user(getString(user))
                .password(secret(password))
                .clientSetInfoConfig(ClientSetInfoConfig.DISABLED);
        if (urls().useTls()) {
            // Without this, Jedis takes any trusted certificate, whatever host it is for.
            SSLParameters checkName = new SSLParameters();
            checkName.setEndpointIdentificationAlgorithm("HTTPS");
            client.ssl(true)
                    .sslSocketFactory(Tls.context(values(), "").getSocketFactory())
                    .sslParameters(checkName);
        } else if (!originalsWithPrefix("ssl.").isEmpty()) {
            throw new ConfigException("The ssl.* settings need rediss:// in " + URL + ". redis:// is not encrypted.");
        }
        return client;
    }
}
