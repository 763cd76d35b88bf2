package io.tailrace.agent.disk;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** Writes that outlast a power failure. */
public final class DurableFiles {
    private DurableFiles() {}

    /** Puts bytes under a name, atomically. */
    public static void replace(Path path, ByteBuffer bytes) throws IOException {
        Path draft = path.resolveSibling(path.getFileName() + ".tmp");
        try (FileChannel out = FileChannel.open(draft, CREATE, WRITE, TRUNCATE_EXISTING)) {
            while (bytes.hasRemaining()) {
                out.write(bytes);
            }
            out.force(true);
        }
        Files.move(draft, path, ATOMIC_MOVE);
        forceFolderOf(path);
    }

    /** A file's name is stored in its folder, which forcing the file does not cover. */
    public static void forceFolderOf(Path path) throws IOException {
        force(path.resolveSibling("."));
    }

    public static void force(Path fileOrFolder) throws IOException {
        try (FileChannel channel = FileChannel.open(fileOrFolder, READ)) {
            channel.force(true);
        }
    }
}
