package io.tailrace.avro;

import io.tailrace.registry.HttpSchemaRegistry;
import io.tailrace.registry.RegistrySettings;
import io.tailrace.registry.RegistryUnavailableException;
import io.tailrace.registry.SchemaRejectedException;
import io.tailrace.registry.WireFormat;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.common.cache.Cache;
import org.apache.kafka.common.cache.LRUCache;
import org.apache.kafka.common.cache.SynchronizedCache;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.connect.components.Versioned;
import org.apache.kafka.connect.data.ConnectSchema;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.errors.RetriableException;
import org.apache.kafka.connect.storage.Converter;
import org.jspecify.annotations.Nullable;

/**
 * Converts between Connect data and Avro in Confluent's wire format, with schemas in a registry. A null stays a null.
 * A registry outage is a {@link RetriableException}, which Connect retries for {@code errors.retry.timeout}.
 */
public final class AvroConverter implements Converter, Versioned {
    static final int CACHED_SCHEMAS = 4096;

    private record Setup(ConverterSettings settings, HttpSchemaRegistry registry, ConnectDecoder decoder) {}

    private final Cache<Schema, org.apache.avro.Schema> writings =
            new SynchronizedCache<>(new LRUCache<>(CACHED_SCHEMAS));
    private volatile @Nullable Setup setup;

    @Override
    public String version() {
        return Objects.requireNonNullElse(AvroConverter.class.getPackage().getImplementationVersion(), "unknown");
    }

    @Override
    public ConfigDef config() {
        return ConverterSettings.definition();
    }

    @Override
    public void configure(Map<String, ?> settings, boolean isKey) {
        ConverterSettings parsed = ConverterSettings.of(settings, isKey);
        HttpSchemaRegistry registry = new HttpSchemaRegistry(RegistrySettings.of(settings));
        setup = new Setup(parsed, registry, new ConnectDecoder(registry));
    }

    @Override
    public SchemaAndValue toConnectData(String topic, byte @Nullable [] bytes) {
        if (bytes == null) {
            return SchemaAndValue.NULL;
        }
        try {
            return setup().decoder().read(topic, bytes);
        } catch (RegistryUnavailableException e) {
            throw new RetriableException(e.getMessage(), e);
        } catch (SerializationException | SchemaRejectedException e) {
            return Undecodable.orThrow(new DataException("Cannot read from topic " + topic + ". " + e.getMessage(), e));
        } catch (DataException e) {
            return Undecodable.orThrow(e);
        }
    }

    @Override
    public byte @Nullable [] fromConnectData(String topic, @Nullable Schema schema, @Nullable Object value) {
        if (value == null) {
            return null;
        }
        Schema connect = schema == null ? infer(topic, value) : schema.schema();
        try {
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            out.writeBytes(WireFormat.prefix(id(topic, connect)));
            if (connect.type() == Schema.Type.BYTES) {
                out.writeBytes(ConnectValueWriter.toBytes(connect, value));
            } else {
                ConnectValueWriter.writeRequired(EncoderFactory.get().directBinaryEncoder(out, null), connect, value);
            }
            return out.toByteArray();
        } catch (RegistryUnavailableException e) {
            throw new RetriableException(e.getMessage(), e);
        } catch (IOException | SchemaRejectedException | AvroRuntimeException | ClassCastException e) {
            throw new DataException("Cannot write to topic " + topic + ". " + e.getMessage(), e);
        }
    }

    private int id(String topic, Schema connect) {
        ConverterSettings settings = setup().settings();
        org.apache.avro.Schema avro = writings.get(connect);
        if (avro == null) {
            avro = ConnectToAvro.of(connect, settings.scrubInvalidNames());
            writings.put(connect, avro);
        }
        String subject = settings.subject(topic, avro);
        HttpSchemaRegistry registry = setup().registry();
        return settings.autoRegister() ? registry.register(subject, avro) : registry.lookUp(subject, avro);
    }

    private static Schema infer(String topic, Object value) {
        Schema.Type type = ConnectSchema.schemaType(value.getClass());
        if (type == null || !type.isPrimitive()) {
            throw new DataException("Cannot write a " + value.getClass().getSimpleName() + " without a schema to topic "
                    + topic + ". Have the connector attach schemas, or use the JSON converter.");
        }
        return new ConnectSchema(type);
    }

    private Setup setup() {
        return Objects.requireNonNull(setup, "The converter is not configured");
    }
}
