package io.tailrace.sink.postgres.settings;

import io.tailrace.sink.common.settings.SinkSettings;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.postgresql.PGProperty;

/** The Postgres sink's settings, and the connections that they describe. */
public final class PostgresSettings extends SinkSettings {
    public static final String URL = "connection.url";
    public static final String USER = "connection.user";
    public static final String PASSWORD = "connection.password";
    public static final String MODE = "mode";
    public static final String TABLE_NAME = "table.name.format";
    public static final String ADD_COLUMNS = "add.columns";
    public static final String DROP_COLUMNS = "drop.columns";

    /** Checked before the driver sees the URL, since the driver logs a malformed one with any password in it. */
    private static final Pattern URL_FORM = Pattern.compile("jdbc:postgresql://[\\w.,:\\[\\]-]+/[^/?\\s]*(\\?\\S*)?");

    private static final Set<String> CERTIFICATE_OPTIONS = Set.of("sslrootcert", "sslcert", "sslkey", "sslfactory");

    private final boolean keepsOldRows;

    public PostgresSettings(Map<String, String> settings) {
        super(definition(), settings);
        keepsOldRows = mode() != TableMode.MIRROR || !passesDeletes();
    }

    public static ConfigDef definition() {
        return shared().define(
                        URL,
                        ConfigDef.Type.STRING,
                        ConfigDef.NO_DEFAULT_VALUE,
                        PostgresSettings::checkUrl,
                        Importance.HIGH,
                        "JDBC URL of the database, as jdbc:postgresql://host:port/database. For a primary and its standbys, list each host:port, with commas. Driver options, such as sslmode, follow a ?.")
                .define(USER, ConfigDef.Type.STRING, null, Importance.HIGH, "Postgres role to log in as.")
                .define(PASSWORD, ConfigDef.Type.PASSWORD, null, Importance.HIGH, "Password of the role.")
                .define(
                        MODE,
                        ConfigDef.Type.STRING,
                        TableMode.MIRROR.label(),
                        ConfigDef.ValidString.in(Stream.of(TableMode.values())
                                .map(TableMode::label)
                                .toArray(String[]::new)),
                        Importance.HIGH,
                        "What the tables hold. mirror: the current rows. soft-delete: deleted ones too, marked. history: every version.")
                .define(
                        TABLE_NAME,
                        ConfigDef.Type.STRING,
                        "${keyspace}.${table}",
                        parsedBy(TargetTable.Format::parse, "schema.table"),
                        Importance.MEDIUM,
                        "Name of the target table, as schema.table, with the placeholders ${keyspace}, ${table} and ${topic}. For one table, set table.name.format.<keyspace>.<table>.")
                .define(
                        ADD_COLUMNS,
                        ConfigDef.Type.BOOLEAN,
                        true,
                        Importance.MEDIUM,
                        "Whether a table that exists gets the columns that it lacks. If not, they are left out, and a table that you made is never altered.")
                .define(
                        DROP_COLUMNS,
                        ConfigDef.Type.BOOLEAN,
                        false,
                        Importance.MEDIUM,
                        "Whether a column that is dropped in Cassandra is dropped in a table that the sink made. If not, it stays as nulls. A history refuses it.");
    }

    @Override
    public boolean takesEvents() {
        return mode() == TableMode.HISTORY;
    }

    public TableMode mode() {
        return TableMode.of(getString(MODE));
    }

    public TargetTable.Format tableNames() {
        return TargetTable.Format.parse(String.valueOf(getString(TABLE_NAME)), byTable(TABLE_NAME));
    }

    /** Whether the tables hold rows or versions that no topic would give back. */
    public boolean keepsOldRows() {
        return keepsOldRows;
    }

    public boolean addsColumns() {
        return getBoolean(ADD_COLUMNS);
    }

    public boolean dropsColumns() {
        return getBoolean(DROP_COLUMNS);
    }

    /** The URL without its options, which may hold a password. */
    public String address() {
        return getString(URL).replaceFirst("\\?.*", "");
    }

    /** Options in the URL override the ones set here. */
    public Connection connect() throws SQLException {
        Properties options = new Properties();
        PGProperty.USER.set(options, getString(USER));
        PGProperty.PASSWORD.set(options, secret(PASSWORD));
        PGProperty.APPLICATION_NAME.set(options, "tailrace");
        PGProperty.CONNECT_TIMEOUT.set(options, 5);
        PGProperty.LOGIN_TIMEOUT.set(options, 10);
        PGProperty.SOCKET_TIMEOUT.set(options, 120);
        PGProperty.TCP_KEEP_ALIVE.set(options, true);
        PGProperty.LOG_SERVER_ERROR_DETAIL.set(options, false);
        if (address().matches("jdbc:postgresql://[^/]*,.*")) {
            // The driver would take the first host that answers, even a standby.
            PGProperty.TARGET_SERVER_TYPE.set(options, "primary");
        }
        checkCertificatesByDefault(options);
        // Not through DriverManager, which does not see into a plugin's class loader.
        return new Driver().connect(getString(URL), options);
    }

    /** Whether the URL decides when the driver names its prepared statements. */
    public boolean setsPrepareThreshold() {
        return urlOptions().contains(PGProperty.PREPARE_THRESHOLD.getName());
    }

    private Set<String> urlOptions() {
        return Objects.requireNonNull(Driver.parseURL(getString(URL), null)).stringPropertyNames();
    }

    /** A URL that sets {@code sslmode} or {@code ssl} is taken at its word. */
    private void checkCertificatesByDefault(Properties options) {
        Set<String> given = urlOptions();
        if (given.contains(PGProperty.SSL_MODE.getName()) || given.contains(PGProperty.SSL.getName())) {
            return;
        }
        if (given.stream().anyMatch(CERTIFICATE_OPTIONS::contains)) {
            PGProperty.SSL_MODE.set(options, "verify-full");
        } else {
            PGProperty.SSL_FACTORY.set(options, CheckedSockets.class.getName());
        }
    }

    private static void checkUrl(String name, @Nullable Object value) {
        if (!(value instanceof String url) || !URL_FORM.matcher(url).matches() || Driver.parseURL(url, null) == null) {
            throw new ConfigException("Write " + URL + " as jdbc:postgresql://host:port/database, with the login in "
                    + USER + " and " + PASSWORD + ".");
        }
    }
}
