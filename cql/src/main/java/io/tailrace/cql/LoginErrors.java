package io.tailrace.cql;

import com.datastax.oss.driver.api.core.AllNodesFailedException;
import com.datastax.oss.driver.api.core.DriverException;
import com.datastax.oss.driver.api.core.auth.AuthenticationException;
import io.tailrace.support.secrets.CertificateFault;
import java.util.List;
import java.util.Optional;

/** Tells a refused login or certificate from a node that is down. */
final class LoginErrors {
    private LoginErrors() {}

    /** The cause and the remedy, as they follow the server's name. */
    static Optional<String> of(DriverException failure) {
        if (failure instanceof AllNodesFailedException all
                && all.getAllErrors().values().stream()
                        .flatMap(List::stream)
                        .anyMatch(AuthenticationException.class::isInstance)) {
            return Optional.of(" refuses the login. Give a valid user and password in cassandra.driver.config.file.");
        }
        return CertificateFault.of(failure)
                .map(fault -> " is not trusted: " + fault
                        + ". Check its address, and advanced.ssl-engine-factory in cassandra.driver.config.file.");
    }
}
