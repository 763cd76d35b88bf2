package io.tailrace.apply.file;

import io.tailrace.support.errors.SetupException;
import java.nio.file.Path;

/** A line of a file. */
public record Place(Path file, int line) {
    public SetupException problem(String sentence) {
        return new SetupException(this + ": " + sentence);
    }

    @Override
    public String toString() {
        return file + " line " + line;
    }
}
