package io.tailrace.support.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.support.errors.SetupException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads a file that a person wrote. */
public final class TextFile {
    private TextFile() {}

    /** @throws SetupException with the cause, if it cannot be read, is too large or is not UTF-8 */
    public static String read(Path file, int maxMebibytes) {
        if (Files.isDirectory(file)) {
            throw new SetupException(file + " is a folder. Give the path of a file.");
        }
        int maxBytes = maxMebibytes << 20;
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(maxBytes + 1);
            if (bytes.length > maxBytes) {
                throw new SetupException(
                        file + " is over " + maxMebibytes + " MiB, which is the limit. Check the path.");
            }
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException e) {
            throw new SetupException(file + " is not UTF-8 text. Save it as UTF-8.", e);
        } catch (NoSuchFileException e) {
            throw new SetupException("The file " + file + " does not exist. Check the path.", e);
        } catch (AccessDeniedException e) {
            throw new SetupException("This user may not read " + file + ". Check its permissions.", e);
        } catch (IOException e) {
            throw new SetupException("Cannot read " + file + ": " + e.getMessage(), e);
        }
    }
}
