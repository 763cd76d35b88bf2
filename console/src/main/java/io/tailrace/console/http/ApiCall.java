package io.tailrace.console.http;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * A request to the API that has passed the guard.
 *
 * @param path the parts after {@code /api/}, decoded
 * @param parameters those of the query or, for a POST, of the form
 */
public record ApiCall(String method, List<String> path, Map<String, List<String>> parameters) {
    /** Whether it has this method and path, in which a star stands for any one part. */
    public boolean is(String wanted, String pattern) {
        List<String> parts = List.of(pattern.split("/", -1));
        return method.equals(wanted)
                && parts.size() == path.size()
                && IntStream.range(0, parts.size())
                        .allMatch(i -> parts.get(i).equals("*") || parts.get(i).equals(path.get(i)));
    }

    public List<String> all(String name) {
        return parameters.getOrDefault(name, List.of());
    }

    /** Empty if it is not given. */
    public String one(String name) {
        return all(name).stream().findFirst().orElse("");
    }
}
