package io.tailrace.support.settings;

/** One setting as a file has it, with the line on which it starts. */
public record SettingLine(int line, String name, String value) {
    /** Leaves out the value, which may be a secret. */
    @Override
    public String toString() {
        return name + " on line " + line;
    }
}
