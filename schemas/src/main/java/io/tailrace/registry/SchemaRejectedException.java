package io.tailrace.registry;

/** The registry answered, and refused. Asking again will not help until someone changes the registry. */
public class SchemaRejectedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public SchemaRejectedException(String message) {
        super(message);
    }
}
