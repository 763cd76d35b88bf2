package io.tailrace.sink.iceberg.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import org.apache.iceberg.io.SupportsPrefixOperations;

/** A folder on a file system that has hard links. */
final class DiskFolder implements FolderStore {
    private interface Move {
        void of(Path draft, Path file) throws IOException;
    }

    private final LocalOrRemoteIO io = new LocalOrRemoteIO();

    DiskFolder() {
        io.initialize(Map.of());
    }

    @Override
    public SupportsPrefixOperations io() {
        return io;
    }

    /** A rename would replace the file of a task that was first. */
    @Override
    public boolean create(String location, String text) {
        return write(location, text, (draft, file) -> Files.createLink(file, draft));
    }

    @Override
    public void replace(String location, String text) {
        write(location, text, (draft, file) -> Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE));
    }

    private static boolean write(String location, String text, Move move) {
        Path file = new LocalFile(location).path();
        LocalFile draft = new LocalFile(
                file.resolveSibling(FileNames.draft(System.currentTimeMillis())).toString());
        try {
            try (OutputStream out = draft.create()) {
                out.write(text.getBytes(UTF_8));
            }
            try {
                move.of(draft.path(), file);
            } catch (FileAlreadyExistsException e) {
                // NFS says so too when it repeats a link that it has made.
                return Files.exists(file) && Files.isSameFile(draft.path(), file);
            }
            try (FileChannel folder = FileChannel.open(file.getParent())) {
                folder.force(true);
            }
            return true;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            draft.delete();
        }
    }
}
