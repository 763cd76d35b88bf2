package io.tailrace.agent.sstable.files;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.zip.CRC32;

/** One file of an SSTable. It is open only during a read, so thousands of SSTables need no file descriptors. */
public record Component(Path path, long size) {
    static Component at(Path path) throws IOException {
        try {
            return new Component(path, Files.size(path));
        } catch (IOException e) {
            throw explain(path, e);
        }
    }

    /** A heap buffer of exactly these bytes. */
    public ByteBuffer read(long offset, int length) throws IOException {
        if (offset < 0 || length < 0 || offset > size - length) {
            throw damaged("it ends early");
        }
        ByteBuffer bytes = ByteBuffer.allocate(length);
        try (FileChannel file = FileChannel.open(path)) {
            int read = 0;
            while (bytes.hasRemaining() && read >= 0) {
                read = file.read(bytes, offset + bytes.position());
            }
        } catch (ClosedByInterruptException e) {
            throw e;
        } catch (IOException e) {
            throw explain(path, e);
        }
        if (bytes.hasRemaining()) {
            throw damaged("it has shrunk");
        }
        return bytes.flip();
    }

    public UnreadableSSTableException damaged(String cause) {
        return UnreadableSSTableException.damaged(path, cause);
    }

    public static int checksum(ByteBuffer bytes, int from, int length) {
        CRC32 crc = new CRC32();
        crc.update(bytes.slice(from, length));
        return (int) crc.getValue();
    }

    private static UnreadableSSTableException explain(Path path, IOException failure) {
        if (failure instanceof NoSuchFileException) {
            return new UnreadableSSTableException(
                    path, "it is missing", "Take a new snapshot, and let nothing clear it while it is read.");
        }
        if (failure instanceof AccessDeniedException) {
            return new UnreadableSSTableException(
                    path, "permission is denied", "Let the agent's user read Cassandra's data directories.");
        }
        return new UnreadableSSTableException(path, failure.toString(), "Check the disk, then take a new snapshot.");
    }
}
