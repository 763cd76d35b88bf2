package io.tailrace.sink.elasticsearch.documents;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.sink.common.rows.Hashes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A key as a document's id: its parts, with colons between them. In a part, a tilde is only ever followed by a tilde or
 * a colon, so a null and a hash look like no key. Indices hold these ids: the form must never change.
 */
public final class DocumentIds {
    private static final int MAX_BYTES = 512;
    private static final String HASHED = "~sha256-";

    private DocumentIds() {}

    public static String of(List<@Nullable String> parts) {
        String id = parts.stream()
                .map(part -> part == null ? "~null" : part.replace("~", "~~").replace(":", "~:"))
                .collect(Collectors.joining(":"));
        return id.isEmpty() || id.getBytes(UTF_8).length > MAX_BYTES ? HASHED + Hashes.hex(id, 64) : id;
    }

    /** The reverse of {@link #of}, for an id that it made. Empty if it hashed that. */
    public static Optional<List<@Nullable String>> partsOf(String id) {
        List<@Nullable String> parts = new ArrayList<>();
        int start = 0;
        int at = 0;
        while (start <= id.length()) {
            if (at >= id.length() || id.charAt(at) == ':') {
                String part = id.substring(start, Math.min(at, id.length()));
                parts.add(part.equals("~null") ? null : part.replaceAll("~([~:])", "$1"));
                start = ++at;
            } else {
                at += id.charAt(at) == '~' ? 2 : 1;
            }
        }
        return id.startsWith(HASHED) ? Optional.empty() : Optional.of(parts);
    }
}
