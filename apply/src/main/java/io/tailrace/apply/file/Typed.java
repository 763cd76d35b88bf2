package io.tailrace.apply.file;

/** Text as a user typed it, and where. */
public record Typed(String text, Place place) {
    /** Leaves out the text, which may be a secret. */
    @Override
    public String toString() {
        return "the value on " + place;
    }
}
