package io.tailrace.agent.disk;

import io.tailrace.support.errors.SetupException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Keeps a second agent out of a folder. */
public final class AgentLock implements AutoCloseable {
    private final FileChannel file;

    /**
     * Makes the folder if need be.
     *
     * @param setting the one that names the folder
     */
    public AgentLock(Path folder, String setting) {
        try {
            file = FileChannel.open(
                    Files.createDirectories(folder).resolve("tailrace.lock"),
                    StandardOpenOption.CREATE,
                    StandardOpenOption.WRITE);
            if (!tryLock(file)) {
                file.close();
                throw new SetupException("Another agent is using " + folder + ". Stop it first: a node has one agent.");
            }
        } catch (IOException e) {
            throw new SetupException(
                    "Cannot write to " + folder + ". Set " + setting + " to a folder that this user owns.", e);
        }
    }

    private static boolean tryLock(FileChannel file) throws IOException {
        try {
            return file.tryLock() != null;
        } catch (OverlappingFileLockException e) {
            return false;
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
