package io.tailrace.cli.common;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;

/** Standard output, for commands whose output other programs read. */
public final class StandardOutput {
    private static final int JSON_VERSION = 1;
    private static final ObjectMapper JSON =
            new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);

    private StandardOutput() {}

    /** In UTF-8 whatever the locale. Unlike {@code System.out}, it learns when its reader has gone. */
    public static PrintWriter open() {
        return new PrintWriter(new FileOutputStream(FileDescriptor.out), true, StandardCharsets.UTF_8);
    }

    /** A record as a versioned document, with names in snake case. */
    public static String json(Record value) {
        ObjectNode fields = JSON.valueToTree(value);
        return JSON.createObjectNode()
                .put("version", JSON_VERSION)
                .setAll(fields)
                .toPrettyString();
    }
}
