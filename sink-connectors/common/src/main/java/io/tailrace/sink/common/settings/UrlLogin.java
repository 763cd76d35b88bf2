package io.tailrace.sink.common.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A URL taken apart into its login and the rest, since Connect hides a password only in a setting of its own. References such as
 * <code>${env:NAME}</code> stay as they are.
 */
public record UrlLogin(
        String address, @Nullable String user, @Nullable String password) {
    private static final String REFERENCE = "\\$\\{[^}]*+}";

    /** The last @ before the options ends the login, so a password may have others. */
    private static final Pattern LOGIN =
            Pattern.compile("(?s)([\\w+:-]+://)((?:" + REFERENCE + "|[^:?])*?)(?::([^?]*))?@([^@?]*(?:\\?.*)?)");

    private static final Pattern ESCAPES = Pattern.compile(REFERENCE + "|((?:%\\p{XDigit}{2})+)");

    public static UrlLogin of(String url) {
        Matcher parts = LOGIN.matcher(url);
        return parts.matches()
                ? new UrlLogin(parts.group(1) + parts.group(4), decoded(parts.group(2)), decoded(parts.group(3)))
                : new UrlLogin(url, null, null);
    }

    private static @Nullable String decoded(@Nullable String text) {
        return text == null || text.isEmpty()
                ? null
                : ESCAPES.matcher(text)
                        .replaceAll(found -> Matcher.quoteReplacement(
                                found.group(1) == null ? found.group() : URLDecoder.decode(found.group(), UTF_8)));
    }

    public UrlLogin at(String otherAddress) {
        return new UrlLogin(otherAddress, user, password);
    }

    /** Under a sink's names for the three parts. */
    public Map<String, String> settings(String urlName, String userName, String passwordName) {
        Map<String, String> settings = new HashMap<>(Map.of(urlName, address));
        Optional.ofNullable(user).ifPresent(name -> settings.put(userName, name));
        Optional.ofNullable(password).ifPresent(secret -> settings.put(passwordName, secret));
        return settings;
    }

    @Override
    public String toString() {
        return "a URL with its login";
    }
}
