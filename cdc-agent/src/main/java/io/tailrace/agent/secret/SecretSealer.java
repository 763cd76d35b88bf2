package io.tailrace.agent.secret;

import io.tailrace.core.bytes.ByteString;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.spec.X509EncodedKeySpec;
import java.util.Optional;
import javax.crypto.Cipher;
import javax.crypto.KeyAgreement;
import javax.crypto.spec.SecretKeySpec;

/** Seals a secret for one other agent: X25519 between their keys, then AES key wrap. Its own key lasts for one process. */
final class SecretSealer {
    private static final String CURVE = "X25519";

    private final KeyPair keys;

    SecretSealer() {
        try {
            keys = KeyPairGenerator.getInstance(CURVE).generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this Java lacks " + CURVE, e);
        }
    }

    ByteString publicKey() {
        return ByteString.wrap(keys.getPublic().getEncoded());
    }

    /** Empty if the other's key is none. */
    Optional<ByteString> seal(ByteString secret, ByteString forKey) {
        return apply(Cipher.ENCRYPT_MODE, secret, forKey);
    }

    /** Empty if it was sealed for another key, such as that of an earlier process. */
    Optional<ByteString> open(ByteString sealed, ByteString fromKey) {
        return apply(Cipher.DECRYPT_MODE, sealed, fromKey);
    }

    private Optional<ByteString> apply(int mode, ByteString input, ByteString otherKey) {
        try {
            KeyAgreement agreement = KeyAgreement.getInstance(CURVE);
            agreement.init(keys.getPrivate());
            agreement.doPhase(
                    KeyFactory.getInstance(CURVE).generatePublic(new X509EncodedKeySpec(otherKey.array())), true);
            byte[] key = DigestSecret.mac(agreement.generateSecret())
                    .doFinal(ByteString.utf8("tailrace seal").array());
            Cipher cipher = Cipher.getInstance("AES/KW/NoPadding");
            cipher.init(mode, new SecretKeySpec(key, "AES"));
            return Optional.of(ByteString.wrap(cipher.doFinal(input.array())));
        } catch (GeneralSecurityException e) {
            return Optional.empty();
        }
    }
}
