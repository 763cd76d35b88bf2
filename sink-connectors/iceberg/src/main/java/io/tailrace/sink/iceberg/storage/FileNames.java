package io.tailrace.sink.iceberg.storage;

import java.util.BitSet;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.iceberg.TableMetadata;

/**
 * The names of the sink's files. Each tells its table and when it was begun, so that an orphan is known as the sink's own. That
 * of a data file also tells its schema, and the Kafka partitions that its rows are from. The number after the first word is the
 * version of this form.
 */
public final class FileNames {
    /** A name has room for this many partitions. Higher ones share their bits. */
    private static final int MASK_BITS = 256;

    private static final String ANY_TABLE = "00000000";
    /** Iceberg puts numbers before the name of a delete file. */
    private static final Pattern OWN = Pattern.compile("[\\d-]*tailrace1-(\\w{8})-(\\d{1,18})-.*");

    private static final Pattern DATA =
            Pattern.compile("tailrace1-\\w{8}-\\d+-p(\\d{1,9})x((?:[0-9a-f]{2})+)-s(\\d{1,9})-.*");

    private FileNames() {}

    public static String own(TableMetadata table, long now, String rest) {
        return own(tableOf(table), now, rest);
    }

    static String draft(long now) {
        return own(ANY_TABLE, now, UUID.randomUUID() + ".tmp");
    }

    private static String own(String table, long now, String rest) {
        return "tailrace1-" + table + "-" + now + "-" + rest;
    }

    private static String tableOf(TableMetadata table) {
        return table.uuid().substring(0, ANY_TABLE.length());
    }

    /** @param count of the topic's partitions */
    public static String data(TableMetadata table, long now, int count, BitSet mask) {
        return own(
                table,
                now,
                "p" + count + "x" + HexFormat.of().formatHex(mask.toByteArray()) + "-s" + table.currentSchemaId() + "-"
                        + UUID.randomUUID() + ".parquet");
    }

    public static BitSet mask(Collection<Integer> partitions) {
        BitSet mask = new BitSet();
        partitions.forEach(partition -> mask.set(partition % MASK_BITS));
        return mask;
    }

    /** The partitions that a data file may have rows of. That is all, if another engine wrote it or the count has changed. */
    public static BitSet maskOf(String location, int count) {
        Matcher name = DATA.matcher(last(location));
        return name.matches() && Integer.parseInt(name.group(1)) == count
                ? BitSet.valueOf(HexFormat.of().parseHex(name.group(2)))
                : mask(IntStream.range(0, count).boxed().toList());
    }

    /** Empty for a file of another engine. */
    public static OptionalInt schemaOf(String location) {
        Matcher name = DATA.matcher(last(location));
        return name.matches() ? OptionalInt.of(Integer.parseInt(name.group(3))) : OptionalInt.empty();
    }

    /** Whether the sink began it for this table before that time. */
    public static boolean isOwnFromBefore(String location, TableMetadata table, long time) {
        Matcher name = OWN.matcher(last(location));
        return name.matches()
                && List.of(tableOf(table), ANY_TABLE).contains(name.group(1))
                && Long.parseLong(name.group(2)) < time;
    }

    public static String last(String location) {
        return location.substring(location.lastIndexOf('/') + 1);
    }
}
