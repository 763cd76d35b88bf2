package io.tailrace.sink.redis.client;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Protocol;

/**
 * What the connection URLs say.
 *
 * @param primaryName if the seeds are sentinels, their name for the primary
 */
public record RedisUrls(
        List<HostAndPort> seeds,
        boolean useTls,
        int database,
        @Nullable String primaryName) {
    /** Lettuce's form, in both of its spellings. */
    private static final Pattern SENTINELS =
            Pattern.compile("(rediss?)-sentinel://([^/?#]+)(/\\d*)?(?:#|\\?sentinelMasterId=)([^\\s&#@]+)");

    private static final int SENTINEL_PORT = 26_379;
    private static final Pattern URL =
            Pattern.compile("redis(s?)://(?:([\\w.-]+)|\\[([\\p{XDigit}:.]+)])(?::(\\d{1,5}))?(?:/(\\d{1,9})?)?");
    private static final int LAST_PORT = 65_535;

    /** Its errors do not quote the text, which may have a password in it. */
    static RedisUrls parse(String urls) {
        if (!urls.contains("-sentinel://")) {
            return parse(List.of(urls.split(",", -1)), Protocol.DEFAULT_PORT, null);
        }
        Matcher url = SENTINELS.matcher(urls.strip());
        if (!url.matches() || urls.contains("@")) {
            throw new ConfigException("Write it as redis-sentinel://host:port,host:port/database#name, with the name"
                    + " that the sentinels have for the primary, and the login in " + RedisSettings.USER + " and "
                    + RedisSettings.PASSWORD + ".");
        }
        List<String> each = Stream.of(url.group(2).split(",", -1))
                .map(host -> url.group(1) + "://" + host.strip() + Objects.toString(url.group(3), ""))
                .toList();
        return parse(each, SENTINEL_PORT, url.group(4));
    }

    private static RedisUrls parse(List<String> urls, int usualPort, @Nullable String primaryName) {
        List<HostAndPort> seeds = new ArrayList<>();
        boolean useTls = false;
        int database = 0;
        for (String text : urls) {
            Matcher url = URL.matcher(text.strip());
            if (!url.matches() || number(url, 4, 0) > LAST_PORT) {
                throw new ConfigException("Write it as redis://host:port/database, or rediss:// for TLS, with the login"
                        + " in " + RedisSettings.USER + " and " + RedisSettings.PASSWORD + ".");
            }
            boolean secure = !url.group(1).isEmpty();
            if (!seeds.isEmpty() && (secure != useTls || number(url, 5, 0) != database)) {
                throw new ConfigException("Give every URL the same scheme and database.");
            }
            useTls = secure;
            database = number(url, 5, 0);
            String host = url.group(2) != null ? url.group(2) : url.group(3);
            seeds.add(new HostAndPort(host, number(url, 4, usualPort)));
        }
        return new RedisUrls(List.copyOf(seeds), useTls, database, primaryName);
    }

    private static int number(Matcher url, int group, int absent) {
        return url.group(group) == null ? absent : Integer.parseInt(url.group(group));
    }
}
