package io.tailrace.it;

import com.fasterxml.jackson.databind.JsonNode;
import io.tailrace.oracle.LakeTable;
import java.nio.file.Path;
import java.util.List;

/** Reads Iceberg tables that lie in a folder. */
public final class Lake {
    private Lake() {}

    /** Of a {@code keyspace.table} in the sandbox's own sink. */
    public static Path folderOf(String table) {
        return Stack.endpoints().iceberg().resolve(table.replace('.', '/'));
    }

    /** The values of a column of a primitive type; none if there is no table. */
    public static List<String> column(Path table, String name) {
        return LakeTable.at(table).map(LakeTable::rows).orElse(List.of()).stream()
                .map(row -> row.required(name))
                .map(JsonNode::asText)
                .map(typed -> typed.substring(typed.indexOf(' ') + 1))
                .toList();
    }
}
