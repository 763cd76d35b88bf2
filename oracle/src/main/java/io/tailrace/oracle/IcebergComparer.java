package io.tailrace.oracle;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;

final class IcebergComparer extends SinkComparer {
    private final Path folder;

    IcebergComparer(Path folder) {
        super("Iceberg");
        this.folder = folder;
    }

    @Override
    String place(TableContents.Name table) {
        return table.keyspace() + "/" + table.table();
    }

    @Override
    List<JsonNode> rows(String place) {
        try {
            return LakeTable.at(folder.resolve(place)).map(LakeTable::rows).orElse(List.of());
        } catch (UncheckedIOException e) {
            throw unreadable(place, e);
        }
    }

    @Override
    List<String> literals(JsonNode row, List<TableContents.Column> columns) {
        return IcebergJson.literals(row, columns);
    }
}
