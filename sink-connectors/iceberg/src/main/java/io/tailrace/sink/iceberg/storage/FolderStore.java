package io.tailrace.sink.iceberg.storage;

import java.util.Map;
import org.apache.iceberg.io.SupportsPrefixOperations;

/** The two atomic writes that a catalog in a folder rests on. A reader sees all of such a file, or none. */
public interface FolderStore extends AutoCloseable {
    SupportsPrefixOperations io();

    /** False, with nothing written, if the file is there. */
    boolean create(String location, String text);

    void replace(String location, String text);

    @Override
    default void close() {
        io().close();
    }

    /** @param properties Iceberg's own, for S3 */
    static FolderStore of(String folder, Map<String, String> properties) {
        return LocalFile.isLocal(folder) ? new DiskFolder() : new S3Folder(properties);
    }
}
