package io.tailrace.sink.postgres.jdbc;

import io.tailrace.sink.postgres.settings.PostgresSettings;
import io.tailrace.sink.postgres.settings.TargetTable;
import io.tailrace.support.secrets.CertificateFault;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/**
 * What an SQLSTATE means for the sink. Postgres quotes values in many messages, so the exception is never passed on,
 * and its text only for the classes of error that are about names and servers.
 */
public final class SqlFailure {
    /** SQLSTATE for "cardinality violation", which Postgres raises itself if two equal keys are in one statement. */
    public static final String KEY_COLLISION = "21000";

    /** In the class of bad data, and unused by Postgres. */
    public static final String KEY_ROUNDED = "22T01";

    private final SQLException exception;
    private final String state;

    public SqlFailure(SQLException exception) {
        this.exception = exception;
        this.state = Objects.requireNonNullElse(exception.getSQLState(), "unknown");
    }

    /** Outages, full disks and failovers. A statement that ran out of time concerns only its table. */
    public boolean isAboutTheServer() {
        return is("08", "25006", "25P03", "25P04", "53", "57", "58", "unknown") && !is("57014");
    }

    /** Lock timeouts, and deadlocks with someone else's transaction. */
    public boolean isLock() {
        return is("40", "55006", "55P03");
    }

    public boolean isLogin() {
        return is("28")
                || (is("08004") && String.valueOf(exception.getMessage()).contains("password"))
                // PgBouncer has one code for all of its errors.
                || (is("08P01") && String.valueOf(exception.getMessage()).contains("authentication failed"));
    }

    /** A schema, table or column has been dropped or changed by someone else. */
    public boolean isChangedTable() {
        return is("3F000", "42P01", "42703", "42804", "42P10");
    }

    /** Bad data, a constraint, a size limit or a trigger: the same statement may succeed without one of its rows. */
    public boolean isAboutARow() {
        return is("21", "22", "23", "54000", "P0");
    }

    /** Text that a column's type cannot read or hold. */
    public boolean isAboutAValue() {
        return is("22");
    }

    /** A view or a foreign key depends on what must change, or a name is taken. */
    public boolean isInTheWay() {
        return is("2BP01", "0A000", "42701", "42710", "42P07");
    }

    /** Too many columns, or too many in the key. */
    public boolean isBeyondAnyTable() {
        return is("54011");
    }

    public boolean isKeyCollision() {
        return is(KEY_COLLISION);
    }

    /** By where it was raised, since messages are translated and an oversized key has the same code. */
    public boolean isWiderThanAPage() {
        ServerErrorMessage server = server();
        return is("54000") && server != null && "RelationGetBufferForTuple".equals(server.getRoutine());
    }

    /** @param lockers the processes that hold a lock on the table */
    String aboutATable(TargetTable table, List<String> lockers) {
        String problem = "Cannot write " + table.source() + " to " + table.quoted() + " (" + this + "). ";
        if (isLock()) {
            return problem + "It is locked" + (lockers.isEmpty() ? "" : " by process " + String.join(" or ", lockers))
                    + ", and resumes when that transaction ends.";
        }
        if (is("42501")) {
            return problem + "The role must be allowed to create tables in the schema, and own the table or, with "
                    + PostgresSettings.ADD_COLUMNS + " at false, be allowed to read and write it.";
        }
        return problem + (isInTheWay() ? "Remove the view or whatever else is in the way." : "See the server's log.");
    }

    public String aboutADelete() {
        return "Postgres refused (" + this + culprit() + "). Remove the foreign key or trigger that is in the way.";
    }

    public String whileConnecting(String address) {
        if (isLogin()) {
            return "Postgres at " + address + " refused the login (" + this + "). Check " + PostgresSettings.USER
                    + " and " + PostgresSettings.PASSWORD + ".";
        }
        // The driver's own check of the name leaves no cause.
        Optional<String> fault = String.valueOf(exception.getMessage()).contains("PgjdbcHostnameVerifier")
                ? Optional.of(CertificateFault.OTHER_HOST)
                : CertificateFault.of(exception);
        if (fault.isPresent()) {
            return "Postgres at " + address + " is not trusted: " + fault.get() + ". In " + PostgresSettings.URL
                    + ", check the host, and name the authority's certificate with ?sslrootcert=FILE.";
        }
        return "Cannot connect to Postgres at " + address + " (" + this + "). "
                + (is("3D") ? "Create the database" : "Start it") + ", or correct " + PostgresSettings.URL + ".";
    }

    public String aboutARow(String keyNames, @Nullable String refusingColumn) {
        if (refusingColumn != null) {
            return "its value does not fit column " + refusingColumn + " (" + this + "). Correct it in Cassandra, or"
                    + " change the column's type in Postgres.";
        }
        if (is(KEY_ROUNDED)) {
            return "the table's columns would round or cut its key " + keyNames
                    + ". Give them wider types in Postgres.";
        }
        if (isWiderThanAPage()) {
            return "it is wider than a Postgres page. Exclude columns from capture, or let the sink make the table.";
        }
        if (is("54000")) {
            return "it is too large for Postgres (" + this + "). Shorten it in Cassandra: the key " + keyNames
                    + " may take 2,704 bytes after compression.";
        }
        if (is("21")) {
            return "Postgres takes its key " + keyNames
                    + " for another row's, as it does with 1.0 and 1.00, or 0.0"
                    + " and -0.0. Make that column text in Postgres, or let the sink make the table.";
        }
        return "Postgres refused it (" + this + culprit() + "). See the server's log, and correct the row in"
                + " Cassandra, or remove the constraint or trigger from the table.";
    }

    private String culprit() {
        ServerErrorMessage server = server();
        return (server == null || server.getColumn() == null ? "" : ", column " + server.getColumn())
                + (server == null || server.getConstraint() == null ? "" : ", constraint " + server.getConstraint());
    }

    private @Nullable ServerErrorMessage server() {
        return exception instanceof PSQLException e ? e.getServerErrorMessage() : null;
    }

    @Override
    public String toString() {
        if (!is("08", "0A", "25", "28", "2B", "3D", "3F", "40", "42", "53", "54", "55", "57", "58")) {
            return "SQLSTATE " + state;
        }
        String message =
                String.valueOf(exception.getMessage()).lines().findFirst().orElse("");
        return "SQLSTATE " + state + ": "
                + message.replaceFirst("^(ERROR|FATAL): ", "").replaceFirst("\\.( Check .*)?$", "");
    }

    private boolean is(String... prefixes) {
        return Stream.of(prefixes).anyMatch(state::startsWith);
    }
}
