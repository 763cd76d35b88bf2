package io.tailrace.registry;

import io.tailrace.core.SetupException;

/** The registry gave no usable answer. The same request may succeed later. */
public class RegistryUnavailableException extends SetupException {
    private static final long serialVersionUID = 1L;

    public RegistryUnavailableException(String message) {
        super(message);
    }

    public RegistryUnavailableException(String message, Throwable cause) {
        super(message, cause);
    }
}
