package io.tailrace.core.types;

/** A value has more fields than its type: it was written after an ALTER TYPE that the definition in use lacks. */
public final class UnknownFieldException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    public UnknownFieldException(CqlType type) {
        super("a value has more fields than " + type.toCql() + " is known to have");
    }
}
