package io.tailrace.agent.sstable;

import com.datastax.oss.driver.api.core.CqlSession;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;

/** Seeded writes to few rows with few timestamps, so that cells and deletions of all kinds overlap and tie. */
final class RandomWrites {
    static final List<String> TABLES = List.of(
            "CREATE TABLE mixed (k text, a int, b text, v int, w blob, m map<int, text>, l list<int>, p point,"
                    + " s int STATIC, ss set<int> STATIC, PRIMARY KEY (k, a, b))"
                    + " WITH cdc = true AND CLUSTERING ORDER BY (a ASC, b DESC)",
            "CREATE TABLE tallies (k int, c int, n counter, m counter, s counter STATIC, PRIMARY KEY (k, c))"
                    + " WITH cdc = true");

    /** The last is longer than a chunk. */
    private static final List<String> NAMES = List.of("''", "'a'", "'b'", "'" + "long".repeat(300) + "'");

    private final Random random = new Random(1);

    void write(CqlSession cql) {
        for (int i = 0; i < 60; i++) {
            cql.execute(mixed());
        }
        for (int i = 0; i < 8; i++) {
            cql.execute(warnings());
        }
    }

    private String mixed() {
        int partition = random.nextInt(8);
        String key = " WHERE k = 'é" + partition + "'";
        String prefix = key + " AND a = " + random.nextInt(12);
        String row = prefix + " AND b = " + pick(NAMES);
        String using = " USING TIMESTAMP " + (1 + random.nextInt(40));
        // Wide deletions are older, or little would be left.
        String delete = "DELETE FROM mixed USING TIMESTAMP " + (1 + random.nextInt(8 + 4 * partition));
        String ttl = pick(List.of("", "", "", " AND TTL 1", " AND TTL 90000"));
        String update = "UPDATE mixed" + using + ttl + " SET ";
        int n = random.nextInt(5) - 2;
        return switch (random.nextInt(16)) {
            case 0, 1 ->
                "INSERT INTO mixed (k, a, b, v, l) VALUES ('é%d', %d, %s, %d, [%d])%s%s"
                        .formatted(partition, random.nextInt(12), pick(NAMES), n, n, using, ttl);
            case 2 -> update + "v = " + pick(List.of("null", "1", "-1")) + row;
            case 3, 4 -> update + "w = 0x" + noise() + row;
            case 5 -> update + "m[" + n + "] = " + pick(List.of("null", "'x'", "'y'")) + ", l = l + [1]" + row;
            case 6 -> update + "m = {" + n + ": 'z'}, p.x = " + n + row;
            case 7 -> update + pick(List.of("s = " + n, "s = null", "ss = ss + {" + n + "}", "ss = {1}")) + key;
            case 8 -> "DELETE m, p, w FROM mixed" + using + row;
            case 9, 10 -> "DELETE FROM mixed" + using + row;
            case 11 ->
                delete + prefix + pick(List.of("", " AND b" + below() + pick(NAMES), " AND b" + above() + "'a'"));
            case 12, 13 -> {
                int from = random.nextInt(12);
                yield delete + key + " AND a" + above() + from + " AND a" + below() + (from + random.nextInt(5));
            }
            case 14 -> delete + key + " AND a" + (random.nextBoolean() ? above() : below()) + random.nextInt(12);
            default ->
                partition % 2 == 0 ? "DELETE FROM mixed USING TIMESTAMP " + (1 + random.nextInt(12)) + key : mixed();
        };
    }

    private String warnings() {
        String key = " WHERE k = " + random.nextInt(4);
        String row = key + " AND c = " + random.nextInt(4);
        return switch (random.nextInt(14)) {
            case 0 -> "DELETE m FROM tallies" + row;
            case 1 -> "DELETE FROM tallies" + pick(List.of(row, key, key + " AND c > 1"));
            default -> "UPDATE tallies SET n = n + 3, m = m - 1, s = s + 1" + row;
        };
    }

    /** It does not compress. */
    private String noise() {
        byte[] bytes = new byte[random.nextInt(600)];
        random.nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }

    private String above() {
        return pick(List.of(" > ", " >= "));
    }

    private String below() {
        return pick(List.of(" < ", " <= "));
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
