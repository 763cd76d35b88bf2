package io.tailrace.sink.postgres;

import io.tailrace.config.Tls;
import java.sql.SQLException;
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
final class SqlFailure {
    private final SQLException exception;
    private final String state;

    SqlFailure(SQLException exception) {
        this.exception = exception;
        this.state = Objects.requireNonNullElse(exception.getSQLState(), "unknown");
    }

    /** Outages, full disks, failovers, lock timeouts and deadlocks with someone else's transaction. */
    boolean willPass() {
        return is("08", "25006", "25P03", "25P04", "40", "53", "55006", "55P03", "57", "58") && !isLogin();
    }

    boolean isLogin() {
        return is("28")
                || (is("08004") && String.valueOf(exception.getMessage()).contains("password"));
    }

    /** A schema, table or column has been dropped or changed by someone else. */
    boolean isChangedTable() {
        return is("3F000", "42P01", "42703", "42804", "42P10");
    }

    /** Bad data, a constraint, a size limit or a trigger: the same statement may succeed without one of its rows. */
    boolean isAboutARow() {
        return is("21", "22", "23", "54000", "P0");
    }

    /** Text that a column's type cannot read or hold. */
    boolean isAboutAValue() {
        return is("22");
    }

    /** A view depends on a column, a name is taken, or the table has too many columns. */
    boolean isAboutTheTable() {
        return is("2BP01", "42701", "42710", "42P07", "54011");
    }

    String whileConnecting(String address) {
        if (isLogin()) {
            return "Postgres at " + address + " refused the login (" + this + "). Check " + PostgresSettings.USER
                    + " and " + PostgresSettings.PASSWORD + ".";
        }
        // The driver's own check of the name leaves no cause.
        Optional<String> fault = String.valueOf(exception.getMessage()).contains("PgjdbcHostnameVerifier")
                ? Optional.of(Tls.OTHER_HOST)
                : Tls.certificateFault(exception);
        if (fault.isPresent()) {
            return "Postgres at " + address + " is not trusted: " + fault.get() + ". In " + PostgresSettings.URL
                    + ", check the host, and name the authority's certificate with ?sslrootcert=FILE.";
        }
        return "Cannot connect to Postgres at " + address + " (" + this + "). "
                + (is("3D") ? "Create the database" : "Start it") + ", or correct " + PostgresSettings.URL + ".";
    }

    String aboutARow(Layout layout, @Nullable String refusingColumn) {
        if (refusingColumn != null) {
            return "its value does not fit column " + refusingColumn + " (" + this + "). Correct it in Cassandra, or"
                    + " change the column's type in Postgres.";
        }
        if (is("54000")) {
            return "it is too large for Postgres (" + this + "). Shorten it in Cassandra: the key " + layout.keyNames()
                    + " may take 2,704 bytes after compression.";
        }
        if (is("21")) {
            return layout.keyCollision();
        }
        ServerErrorMessage server = exception instanceof PSQLException e ? e.getServerErrorMessage() : null;
        String column = server == null || server.getColumn() == null ? "" : ", column " + server.getColumn();
        String constraint =
                server == null || server.getConstraint() == null ? "" : ", constraint " + server.getConstraint();
        return "Postgres refused it (" + this + column + constraint + "). See the server's log, and correct the row in"
                + " Cassandra, or remove the constraint or trigger from the table.";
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
