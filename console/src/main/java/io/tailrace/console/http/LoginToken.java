package io.tailrace.console.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.support.errors.SetupException;
import io.tailrace.support.process.TextFiles;
import io.tailrace.support.settings.TextFile;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** The secret that every request to the API must bring. */
public final class LoginToken {
    private static final int RANDOM_BYTES = 24;

    private final String text;

    private LoginToken(String text) {
        this.text = text;
    }

    public static LoginToken random() {
        byte[] bytes = new byte[RANDOM_BYTES];
        new SecureRandom().nextBytes(bytes);
        return new LoginToken(HexFormat.of().formatHex(bytes));
    }

    /** A file that is missing is made, with a random token, for its owner alone to read. */
    public static LoginToken keptIn(Path file) {
        try {
            if (!Files.exists(file)) {
                TextFiles.replacePrivately(file, random().text + "\n");
            }
        } catch (IOException e) {
            throw new SetupException(
                    "Cannot write " + file + ". Give a file in a folder that this user can write to.", e);
        }
        String text = TextFile.read(file, 1).replace("\uFEFF", "").strip();
        if (!text.matches("[\\w.~+/=-]{16,256}")) {
            throw new SetupException(
                    file + " must hold one token of 16 to 256 letters and digits. Delete it to get a random one.");
        }
        return new LoginToken(text);
    }

    /** A link that logs in. Browsers send no fragment, so no proxy's log gets the token. */
    public String link(String url) {
        return url + "/#token=" + URLEncoder.encode(text, UTF_8);
    }

    boolean isIn(@Nullable String authorization) {
        return authorization != null
                && authorization.regionMatches(true, 0, "Bearer ", 0, 7)
                && MessageDigest.isEqual(authorization.substring(7).strip().getBytes(UTF_8), text.getBytes(UTF_8));
    }

    @Override
    public String toString() {
        return "the login token";
    }
}
