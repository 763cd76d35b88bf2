package io.tailrace.oracle.script;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.support.errors.SetupException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * A CQL file, split into steps.
 *
 * @param name what errors call it
 */
public record Script(String name, List<Step> steps) {
    private static final int MAX_BYTES = 16 << 20;

    public static Script read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new SetupException(file + " is over 16 MiB. Load it into `tailrace sandbox up` with cqlsh.");
            }
            return parse(file.toString(), decode(file, bytes));
        } catch (IOException e) {
            String reason = !Files.exists(file)
                    ? "there is no such file"
                    : Files.isDirectory(file) ? "it is a folder" : "check its permissions";
            throw new SetupException("Cannot read " + file + ": " + reason + ".", e);
        }
    }

    public static Script parse(String name, String text) {
        List<Step> steps = new ScriptParser(name, text.replaceAll("\r+\n|\r", "\n")).parse();
        if (steps.stream().noneMatch(Step.Statement.class::isInstance)) {
            throw new SetupException(name + " holds no CQL statement.");
        }
        return new Script(name, steps);
    }

    /** UTF-8, or UTF-16 with its byte order mark. To guess at another encoding would change the user's data. */
    private static String decode(Path file, byte[] bytes) {
        int mark = bytes.length < 2 ? 0 : ByteBuffer.wrap(bytes).getChar();
        CharBuffer text = CharBuffer.allocate(bytes.length);
        boolean isMalformed = (mark == 0xFEFF || mark == 0xFFFE ? UTF_16 : UTF_8)
                .newDecoder()
                .decode(ByteBuffer.wrap(bytes), text, true)
                .isError();
        String decoded = text.flip().toString();
        if (isMalformed || decoded.startsWith("\0") || decoded.startsWith("\0", 1)) {
            long line = isMalformed ? decoded.chars().filter(c -> c == '\n').count() + 1 : 1;
            throw error(file.toString(), line, "this is not UTF-8 text. Save the file as UTF-8.");
        }
        return decoded;
    }

    public static SetupException error(String name, long line, String problem) {
        return new SetupException(name + ", line " + line + ": " + problem);
    }
}
