package io.tailrace.reconciler.store;

import io.tailrace.support.errors.TailraceException;
import java.util.function.Supplier;

/** A task's state holds something that no run of the reconciler leaves there. */
public final class DamagedStateException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public DamagedStateException(String finding) {
        super(finding);
    }

    /** @param what is being decoded, as in "a row" */
    public static <T> T unlessReadable(String what, Supplier<T> decoder) {
        try {
            return decoder.get();
        } catch (TailraceException e) {
            throw e;
        } catch (RuntimeException e) {
            // The decoder's own message may quote a value.
            throw new DamagedStateException(what + " cannot be read");
        }
    }
}
