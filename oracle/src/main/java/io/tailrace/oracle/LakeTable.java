package io.tailrace.oracle;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/** One version of an Iceberg table, opened by its folder as a query engine would, and read by Iceberg's generic reader. */
public record LakeTable(Table table) {
    private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

    /** Empty if there is no table yet. */
    public static Optional<LakeTable> at(Path folder) {
        try {
            String version = Files.readString(folder.resolve("metadata/version-hint.text"))
                    .strip();
            String metadata =
                    folder.resolve("metadata/v" + version + ".metadata.json").toString();
            return Optional.of(new LakeTable(
                    new BaseTable(new StaticTableOperations(metadata, new ReadOnlyFiles()), folder.toString())));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Of the current snapshot, if there is one. */
    public Map<String, String> summary() {
        return Optional.ofNullable(table.currentSnapshot())
                .map(Snapshot::summary)
                .orElse(Map.of());
    }

    /** In the form of {@link IcebergJson}. */
    public List<JsonNode> rows() {
        List<JsonNode> rows = new ArrayList<>();
        try (CloseableIterable<Record> records = IcebergGenerics.read(table).build()) {
            records.forEach(row -> rows.add(json(table.schema().asStruct(), row)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return rows;
    }

    private static JsonNode json(Type type, @Nullable Object value) {
        if (value == null) {
            return JSON.nullNode();
        }
        if (value instanceof Record struct) {
            ObjectNode fields = JSON.objectNode();
            type.asStructType()
                    .fields()
                    .forEach(field -> fields.set(field.name(), json(field.type(), struct.getField(field.name()))));
            return fields;
        }
        ArrayNode parts = JSON.arrayNode();
        if (value instanceof List<?> list) {
            list.forEach(element -> parts.add(json(type.asListType().elementType(), element)));
        } else if (value instanceof Map<?, ?> map) {
            map.forEach((key, entry) -> parts.addArray()
                    .add(json(type.asMapType().keyType(), key))
                    .add(json(type.asMapType().valueType(), entry)));
        } else {
            return JSON.textNode(type + " " + text(value));
        }
        return parts;
    }

    private static Object text(Object value) {
        if (value instanceof OffsetDateTime time) {
            // At the least value the product overflows, and the sum undoes that.
            return time.toEpochSecond() * 1_000_000 + time.getNano() / 1000;
        }
        if (value instanceof ByteBuffer bytes) {
            return HexFormat.of().formatHex(ByteBuffers.toByteArray(bytes));
        }
        return value instanceof LocalDate date ? date.toEpochDay() : value;
    }

    private static final class ReadOnlyFiles implements FileIO {
        private static final long serialVersionUID = 1;

        @Override
        public InputFile newInputFile(String path) {
            return org.apache.iceberg.Files.localInput(path);
        }

        @Override
        public OutputFile newOutputFile(String path) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void deleteFile(String path) {
            throw new UnsupportedOperationException();
        }
    }
}
