package io.tailrace.registry;

import java.util.List;
import org.apache.avro.Schema;

/** A schema registry. Every method throws {@link RegistryUnavailableException} once its retries are spent. */
public interface SchemaRegistry {
    /**
     * The id of the schema under the subject, which is registered if it is new.
     *
     * @throws SchemaRejectedException if the registry finds it incompatible, invalid or too large, or denies the subject
     */
    int register(String subject, Schema schema);

    /** The same past any cache, since the subject may have been deleted. */
    default int registerAnew(String subject, Schema schema) {
        return register(subject, schema);
    }

    /**
     * The schema with this id. The same id gives the same instance for as long as it is cached.
     *
     * @throws SchemaRejectedException if the registry has no such Avro schema
     * @throws RegistryDeniedException if it withholds this one
     */
    Schema schema(int id);

    /**
     * The ids of the subject's schemas, oldest first; empty for an unknown subject. Never cached.
     *
     * @throws SchemaRejectedException if the registry denies the subject
     */
    List<Integer> versions(String subject);
}
