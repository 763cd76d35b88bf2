package io.tailrace.pipeline.kafka;

import io.tailrace.support.errors.SetupException;
import io.tailrace.support.secrets.CertificateFault;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.ClusterAuthorizationException;
import org.apache.kafka.common.errors.SslAuthenticationException;

/** Explains a refused login, certificate or permission, which any call of any Kafka client may throw. */
public final class KafkaErrors {
    private static final int MAX_CAUSES = 20;

    private KafkaErrors() {}

    /** Empty if the failure has no such cause. */
    public static Optional<SetupException> of(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .filter(cause -> cause instanceof AuthenticationException || cause instanceof AuthorizationException)
                .findFirst()
                .map(cause -> new SetupException(explain(cause), cause));
    }

    static String explain(Throwable refusal) {
        if (refusal instanceof SslAuthenticationException) {
            return CertificateFault.of(refusal)
                            .map("Kafka is not trusted: "::concat)
                            .orElse("TLS with Kafka failed ("
                                    + Objects.requireNonNullElse(refusal.getCause(), refusal)
                                            .getMessage() + ")")
                    + ". Check kafka.bootstrap.servers, the brokers' advertised.listeners and kafka.ssl.*.";
        }
        if (refusal instanceof AuthenticationException) {
            return "Kafka refuses the login (" + refusal.getMessage() + "). Check kafka.sasl.*.";
        }
        // Nothing is asked of the cluster but a producer's id, which Write on any topic allows.
        String denied =
                refusal instanceof ClusterAuthorizationException ? "it may write to no topic" : refusal.getMessage();
        return "Kafka denies this client a permission (" + denied + "). Grant it the ACLs in docs/guides/security.md.";
    }
}
