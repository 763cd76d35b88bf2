package io.tailrace.support.secrets;

import java.security.cert.CertPathBuilderException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Finds, deep in a client's failure, why Java has refused a server's certificate. */
public final class CertificateFault {
    public static final String OTHER_HOST = "its certificate does not name that host";

    private static final int MAX_CAUSES = 100;

    private CertificateFault() {}

    /** A clause about the server, which starts with "its certificate". Empty for any other kind of failure. */
    public static Optional<String> of(Throwable failure) {
        List<Throwable> causes = causes(failure);
        if (causes.stream().anyMatch(CertPathBuilderException.class::isInstance)) {
            return Optional.of("its certificate is not from a trusted authority");
        }
        if (causes.stream()
                .anyMatch(cause -> cause instanceof CertificateExpiredException
                        || cause instanceof CertificateNotYetValidException)) {
            return Optional.of("its certificate has expired, or is not valid yet");
        }
        // A wrong name has no class of its own.
        return causes.stream()
                .filter(CertificateException.class::isInstance)
                .map(cause -> String.valueOf(cause.getMessage()))
                .map(text -> text.startsWith("No subject alternative") || text.startsWith("No name matching")
                        ? OTHER_HOST
                        : "its certificate is not valid (" + text + ")")
                .findFirst();
    }

    /** Cassandra's driver keeps each node's failure as a suppressed one. */
    private static List<Throwable> causes(Throwable failure) {
        List<Throwable> found = new ArrayList<>(List.of(failure));
        for (int i = 0; i < found.size() && i < MAX_CAUSES; i++) {
            Optional.ofNullable(found.get(i).getCause()).ifPresent(found::add);
            found.addAll(List.of(found.get(i).getSuppressed()));
        }
        return found;
    }
}
