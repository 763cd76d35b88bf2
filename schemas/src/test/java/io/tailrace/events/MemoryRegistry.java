package io.tailrace.events;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.registry.IncompatibleSchemaException;
import io.tailrace.registry.SchemaRegistry;
import io.tailrace.registry.WireFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;

/** Keeps schemas as text, and refuses one that cannot read what the subject's latest wrote. */
public final class MemoryRegistry implements SchemaRegistry {
    private final List<String> texts = new ArrayList<>();
    private final Map<String, List<Integer>> subjects = new HashMap<>();
    private final boolean transitive;

    public MemoryRegistry() {
        this(false);
    }

    /** @param transitive whether a schema must read what all before it wrote */
    public MemoryRegistry(boolean transitive) {
        this.transitive = transitive;
    }

    @Override
    public int register(String subject, Schema schema) {
        List<Integer> versions = subjects.computeIfAbsent(subject, key -> new ArrayList<>());
        int known = texts.indexOf(schema.toString());
        if (versions.contains(known)) {
            return known;
        }
        for (int earlier : versions.subList(transitive ? 0 : Math.max(0, versions.size() - 1), versions.size())) {
            if (!SchemaCompatibility.checkReaderWriterCompatibility(schema, schema(earlier))
                    .getResult()
                    .getIncompatibilities()
                    .isEmpty()) {
                throw new IncompatibleSchemaException("incompatible");
            }
        }
        texts.add(schema.toString());
        versions.add(texts.size() - 1);
        return texts.size() - 1;
    }

    @Override
    public Schema schema(int id) {
        return new Schema.Parser().parse(texts.get(id));
    }

    @Override
    public List<Integer> versions(String subject) {
        return List.copyOf(subjects.getOrDefault(subject, List.of()));
    }

    /** Reads with Avro's own reader, which knows nothing but the schema. */
    public GenericRecord read(byte[] bytes) throws IOException {
        BinaryDecoder in = DecoderFactory.get()
                .binaryDecoder(bytes, WireFormat.PREFIX_BYTES, bytes.length - WireFormat.PREFIX_BYTES, null);
        GenericRecord record = new GenericDatumReader<GenericRecord>(schema(WireFormat.schemaId(bytes))).read(null, in);
        assertThat(in.isEnd()).isTrue();
        return record;
    }
}
