package io.tailrace.sink.redis.client;

import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.spi.TargetUnavailableException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import org.apache.kafka.connect.errors.ConnectException;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisException;

/**
 * What an error means for the sink. Redis quotes keys and arguments in some, so the exception is never passed on, and
 * its text only up to the first quotation mark.
 */
public final class RedisFailure {
    /** Not always at the start: before Redis 7, a script's error has a preamble. */
    private static final Pattern TRANSIENT = Pattern.compile(
            "\\b(LOADING|BUSY|CLUSTERDOWN|TRYAGAIN|MASTERDOWN|READONLY|MOVED|ASK|OOM|MISCONF|NOREPLICAS)\\b"
                    + "|max number of clients");

    private static final Pattern LOGIN = Pattern.compile("^(NOAUTH|WRONGPASS|NOPERM|ERR AUTH|ERR ACL)|script can");

    private static final Pattern NO_PERMISSION = Pattern.compile("^(NOPERM|ERR ACL)|script can");

    private static final String MIRROR_ACL =
            "~__tailrace:* +eval +get +type +mset +msetnx +set +del +scan +asking +select, and on a cluster +cluster|slots +info";

    private static final Pattern OTHER_FORMAT = Pattern.compile("OTHERFORMAT (\\w+)");

    private final JedisException exception;
    private final Throwable cause;
    private final String text;

    public RedisFailure(JedisException exception) {
        this.exception = exception;
        Throwable inner = exception;
        while (!(inner instanceof SSLException) && inner.getCause() != null) {
            inner = inner.getCause();
        }
        cause = inner;
        text = String.valueOf(inner.getMessage()).replaceFirst("(?s)\\s*(['\"`]| script: ).*|\\.$", "");
    }

    /** Outages, failovers, slots on the move, and a server that is out of memory or disk. */
    public boolean isTransient() {
        return exception instanceof JedisConnectionException
                || TRANSIENT.matcher(text).find();
    }

    public boolean isLogin() {
        return LOGIN.matcher(text).find();
    }

    public boolean isWrongType() {
        return text.contains("WRONGTYPE");
    }

    /** A user who has logged in may lack permission for one table's keys alone. A refused login may work again. */
    RuntimeException toException(String action, RedisSettings settings) {
        String message = "Cannot " + action + ". " + describe(settings);
        if (!isTransient() && NO_PERMISSION.matcher(text).find()) {
            return new TableBlockedException(message);
        }
        return isTransient() || isLogin() ? new TargetUnavailableException(message) : new ConnectException(message);
    }

    /** The end of a sentence about the server. */
    String describeAtSentinel() {
        return "names no primary (" + text + "). "
                + (isLogin()
                        ? "Check " + RedisSettings.SENTINEL_USER + " and " + RedisSettings.SENTINEL_PASSWORD + "."
                        : "Start the sentinels, or correct " + RedisSettings.URL
                                + ", which is rediss-sentinel:// for TLS.");
    }

    public String describe(RedisSettings settings) {
        String subject = "Redis at " + settings.getString(RedisSettings.URL);
        if (exception instanceof Sentinels.NoPrimaryException) {
            return subject + " " + exception.getMessage();
        }
        if (isLogin()) {
            return subject + " refused the user (" + text + "). Check " + RedisSettings.USER + ", "
                    + RedisSettings.PASSWORD + ", and the user's ACL for commands and keys. The sink needs "
                    + (settings.mirrors()
                            ? MIRROR_ACL
                            : "+ping +unlink +asking +select, for members() +sscan +srem, and for watermarks ~__tailrace:* +eval +get +set")
                    + ".";
        }
        Matcher format = OTHER_FORMAT.matcher(text);
        if (format.find()) {
            return "A row's version key in " + subject + " has format " + format.group(1)
                    + ", and this sink knows only 1. Upgrade the sink, or delete that key if Tailrace did not write it.";
        }
        if (cause instanceof SSLException) {
            return "TLS with " + subject + " failed (" + text + "). Check the ssl.* settings, and that the server's"
                    + " certificate names its host.";
        }
        return exception instanceof JedisConnectionException
                ? subject + " cannot be reached (" + text + "). Start it, or correct " + RedisSettings.URL
                        + ", which is rediss:// for TLS."
                : subject + " refused a command (" + text + "). See the server's log.";
    }
}
