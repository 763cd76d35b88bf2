package io.tailrace.sink.iceberg.storage;

import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.ResolvingFileIO;

/** Iceberg's choice of a store by a location's scheme, but with local files read and written without Hadoop. */
public final class LocalOrRemoteIO extends ResolvingFileIO {
    private static final long serialVersionUID = 1L;

    @Override
    public InputFile newInputFile(String location) {
        return LocalFile.isLocal(location) ? new LocalFile(location) : super.newInputFile(location);
    }

    @Override
    public InputFile newInputFile(String location, long length) {
        return LocalFile.isLocal(location) ? new LocalFile(location) : super.newInputFile(location, length);
    }

    @Override
    public OutputFile newOutputFile(String location) {
        return LocalFile.isLocal(location) ? new LocalFile(location) : super.newOutputFile(location);
    }

    @Override
    public void deleteFile(String location) {
        if (LocalFile.isLocal(location)) {
            new LocalFile(location).delete();
        } else {
            super.deleteFile(location);
        }
    }

    @Override
    public void deleteFiles(Iterable<String> locations) {
        List<String> remote = new ArrayList<>();
        for (String location : locations) {
            if (LocalFile.isLocal(location)) {
                deleteFile(location);
            } else {
                remote.add(location);
            }
        }
        super.deleteFiles(remote);
    }

    @Override
    public Iterable<FileInfo> listPrefix(String prefix) {
        return LocalFile.isLocal(prefix) ? LocalFile.list(prefix) : super.listPrefix(prefix);
    }
}
