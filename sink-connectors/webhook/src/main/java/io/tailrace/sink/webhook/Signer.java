package io.tailrace.sink.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.apache.kafka.common.config.ConfigException;

/** The symmetric signatures of the Standard Webhooks specification, one for each secret. */
final class Signer {
    private static final String ALGORITHM = "HmacSHA256";
    private static final int LEAST_BYTES = 24;

    private final List<SecretKeySpec> keys;

    /** Throws {@link ConfigException} if one of the secrets is not valid. */
    Signer(String secrets) {
        keys = Stream.of(secrets.split("[\\s,]+", -1)).map(Signer::key).toList();
    }

    private static SecretKeySpec key(String secret) {
        String remedy = " Make one with: echo whsec_$(openssl rand -base64 32)";
        byte[] bytes;
        try {
            bytes = Base64.getDecoder().decode(secret.replaceFirst("^whsec_", ""));
        } catch (IllegalArgumentException e) {
            throw new ConfigException(WebhookSettings.SECRET + " is not whsec_ followed by base64." + remedy);
        }
        if (bytes.length < LEAST_BYTES) {
            throw new ConfigException(WebhookSettings.SECRET + " has fewer than " + LEAST_BYTES
                    + " bytes, and could be guessed." + remedy);
        }
        return new SecretKeySpec(bytes, ALGORITHM);
    }

    /** The value of the header {@code webhook-signature}. */
    String sign(String id, long seconds, byte[] body) {
        StringJoiner signatures = new StringJoiner(" ");
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            for (SecretKeySpec key : keys) {
                mac.init(key);
                mac.update((id + "." + seconds + ".").getBytes(UTF_8));
                signatures.add("v1," + Base64.getEncoder().encodeToString(mac.doFinal(body)));
            }
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every JDK has " + ALGORITHM, e);
        }
        return signatures.toString();
    }
}
