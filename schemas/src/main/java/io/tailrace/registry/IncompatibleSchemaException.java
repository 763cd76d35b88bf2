package io.tailrace.registry;

/** The schema is sound, and breaks its subject's rule of compatibility. */
public final class IncompatibleSchemaException extends SchemaRejectedException {
    private static final long serialVersionUID = 1L;

    public IncompatibleSchemaException(String message) {
        super(message);
    }
}
