package io.tailrace.agent.sstable.files;

import java.io.IOException;
import java.nio.file.Path;

/** A file of a snapshot cannot be read. The message names the file, the cause and the remedy, and never a value. */
public final class UnreadableSSTableException extends IOException {
    private static final long serialVersionUID = 1L;

    static final String REWRITE =
            "Rewrite the table's files with `nodetool upgradesstables -a`, then take a new snapshot.";

    public UnreadableSSTableException(Path file, String cause, String remedy) {
        super("Cannot read " + file + ": " + cause + ". " + remedy);
    }

    static UnreadableSSTableException damaged(Path file, String cause) {
        return new UnreadableSSTableException(
                file, cause, "Run `nodetool scrub` and `nodetool repair` on the table, then take a new snapshot.");
    }

    /** For a sound file that does not fit the table's definition or the node. */
    public static UnreadableSSTableException foreign(Path file, String cause) {
        return new UnreadableSSTableException(
                file,
                cause,
                "Check that the file belongs to this table and that the nodes agree on its schema, then take a new"
                        + " snapshot.");
    }

    /** For what decoding throws when the bytes make no sense. */
    public static UnreadableSSTableException damaged(Path file, String where, RuntimeException failure) {
        boolean explained = failure instanceof IllegalArgumentException && failure.getMessage() != null;
        UnreadableSSTableException refusal =
                damaged(file, where + ", " + (explained ? failure.getMessage() : "it ends early"));
        refusal.initCause(failure);
        return refusal;
    }
}
