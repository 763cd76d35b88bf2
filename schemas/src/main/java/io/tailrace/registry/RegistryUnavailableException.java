package io.tailrace.registry;

import io.tailrace.support.errors.UnavailableException;

/** The registry gave no usable answer. The same request may succeed later. */
public class RegistryUnavailableException extends UnavailableException {
    private static final long serialVersionUID = 1L;

    public RegistryUnavailableException(String message) {
        super(message);
    }

    public RegistryUnavailableException(String message, Throwable cause) {
        super(message, cause);
    }
}
