package io.tailrace.reconciler.merge;

import io.tailrace.support.errors.TailraceException;
import java.util.function.Supplier;

/** A record that cannot be read, or a table that cannot be published as things stand. The message gives the reason and the remedy. */
public final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public Refusal(String reason) {
        super(reason, null, false, false);
    }

    /** <b>Harmless:</b> bytes that are no event stop nothing else. A server that is down is waited for. */
    public static <T> T unlessReadable(Supplier<T> parser) {
        try {
            return parser.get();
        } catch (TailraceException e) {
            throw e;
        } catch (RuntimeException e) {
            throw new Refusal("The record cannot be read: " + e.getMessage());
        }
    }
}
