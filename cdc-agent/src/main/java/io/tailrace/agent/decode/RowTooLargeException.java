package io.tailrace.agent.decode;

/** A row is sound, and would not fit in the heap once it is decoded. */
public final class RowTooLargeException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    RowTooLargeException(long maxElements) {
        super("a row has more than the " + maxElements + " collection elements that this heap (-Xmx) allows");
    }
}
