package io.tailrace.sink.redis.client;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigException;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Protocol;

/** What the connection URLs say. */
public record RedisUrls(List<HostAndPort> seeds, boolean useTls, int database) {
    private static final Pattern URL =
            Pattern.compile("redis(s?)://(?:([\\w.-]+)|\\[([\\p{XDigit}:.]+)])(?::(\\d{1,5}))?(?:/(\\d{1,9})?)?");
    private static final int LAST_PORT = 65_535;

    /** Its errors do not quote the text, which may have a password in it. */
    static RedisUrls parse(String urls) {
        List<HostAndPort> seeds = new ArrayList<>();
        boolean useTls = false;
        int database = 0;
        for (String text : urls.split(",", -1)) {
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
            seeds.add(new HostAndPort(host, number(url, 4, Protocol.DEFAULT_PORT)));
        }
        return new RedisUrls(List.copyOf(seeds), useTls, database);
    }

    private static int number(Matcher url, int group, int absent) {
        return url.group(group) == null ? absent : Integer.parseInt(url.group(group));
    }
}
