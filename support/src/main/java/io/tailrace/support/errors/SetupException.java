package io.tailrace.support.errors;

/** A setting, a permission or a file is wrong. Retrying does not help until someone fixes it. */
public class SetupException extends TailraceException {
    private static final long serialVersionUID = 1L;

    public SetupException(String message) {
        super(message);
    }

    public SetupException(String message, Throwable cause) {
        super(message, cause);
    }
}
