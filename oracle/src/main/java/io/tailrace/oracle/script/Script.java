package io.tailrace.oracle.script;

import io.tailrace.support.errors.SetupException;
import io.tailrace.support.settings.TextFile;
import java.nio.file.Path;
import java.util.List;

/**
 * A CQL file, split into steps.
 *
 * @param name what errors call it
 */
public record Script(String name, List<Step> steps) {
    private static final int MAX_MEBIBYTES = 16;

    public static Script read(Path file) {
        return parse(file.toString(), TextFile.read(file, MAX_MEBIBYTES));
    }

    public static Script parse(String name, String text) {
        List<Step> steps = new ScriptParser(name, text.replaceAll("\r+\n|\r", "\n")).parse();
        if (steps.stream().noneMatch(Step.Statement.class::isInstance)) {
            throw new SetupException(name + " holds no CQL statement.");
        }
        return new Script(name, steps);
    }

    public static SetupException error(String name, long line, String problem) {
        return new SetupException(name + ", line " + line + ": " + problem);
    }
}
