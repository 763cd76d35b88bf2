package io.tailrace.registry;

/** The registry takes the login, and withholds one schema from it. Others may be had. */
public final class RegistryDeniedException extends RegistryUnavailableException {
    private static final long serialVersionUID = 1L;

    public RegistryDeniedException(String message) {
        super(message);
    }
}
