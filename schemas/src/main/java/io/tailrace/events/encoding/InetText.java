package io.tailrace.events.encoding;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.ByteString;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * IP addresses as text and back. {@code InetAddress} will not do: it turns an IPv4-mapped address into an IPv4 one,
 * which is another key to Cassandra, and it looks up names.
 */
public final class InetText {
    private static final int V4_BYTES = 4;
    private static final int V6_GROUPS = 8;

    private InetText() {}

    /** IPv6 comes in the short form of RFC 5952. */
    public static String format(ByteString address) {
        ByteBuffer in = address.buffer();
        if (address.size() == V4_BYTES) {
            return IntStream.range(0, V4_BYTES)
                    .mapToObj(i -> Integer.toString(in.get(i) & 0xff))
                    .collect(Collectors.joining("."));
        }
        List<String> groups = IntStream.range(0, V6_GROUPS)
                .mapToObj(i -> Integer.toHexString(in.getShort(2 * i) & 0xffff))
                .toList();
        for (int zeros = V6_GROUPS; zeros > 1; zeros--) {
            int at = Collections.indexOfSubList(groups, Collections.nCopies(zeros, "0"));
            if (at >= 0) {
                return String.join(":", groups.subList(0, at)) + "::"
                        + String.join(":", groups.subList(at + zeros, V6_GROUPS));
            }
        }
        return String.join(":", groups);
    }

    /** Reads what {@link #format} wrote. */
    public static ByteString parse(String text) {
        ByteSink out = new ByteSink();
        if (!text.contains(":")) {
            Stream.of(text.split("\\.", -1)).forEach(part -> out.put(Integer.parseInt(part)));
            return out.toByteString();
        }
        long written =
                Stream.of(text.split(":", -1)).filter(group -> !group.isEmpty()).count();
        Stream.of(text.replace("::", ":" + "0:".repeat((int) (V6_GROUPS - written)))
                        .split(":", -1))
                .filter(group -> !group.isEmpty())
                .forEach(group -> out.putFixed(Integer.parseInt(group, 16), Short.BYTES));
        return out.toByteString();
    }
}
