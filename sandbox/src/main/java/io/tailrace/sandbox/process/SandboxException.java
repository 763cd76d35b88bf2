package io.tailrace.sandbox.process;

import io.tailrace.support.errors.TailraceException;

/** A sandbox could not be started or stopped. */
public final class SandboxException extends TailraceException {
    private static final long serialVersionUID = 1L;

    public SandboxException(String message) {
        super(message);
    }

    public SandboxException(String message, Throwable cause) {
        super(message, cause);
    }
}
