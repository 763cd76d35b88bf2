package io.tailrace.sandbox.process;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** Keeps two commands from starting or stopping one sandbox at the same time. */
public final class FolderLock implements AutoCloseable {
    private final FileChannel channel;

    public FolderLock(Path dir) throws IOException {
        channel = FileChannel.open(dir.resolve("sandbox.lock"), CREATE, WRITE);
        if (channel.tryLock() == null) {
            channel.close();
            throw new SandboxException(
                    "Another command is starting or stopping the sandbox in " + dir + ". Let it finish.");
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
