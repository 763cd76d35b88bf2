package io.tailrace.sink.iceberg.storage;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;

/** A file on a local or mounted disk. It is on the disk once it is closed, since a commit may name it next. */
public record LocalFile(String location) implements InputFile, OutputFile {
    private static final int BUFFER_BYTES = 1 << 16;

    public static boolean isLocal(String location) {
        return location.startsWith("/") || location.startsWith("file:");
    }

    /** Iceberg's locations are not escaped. */
    public Path path() {
        return Path.of(location.replaceFirst("^file:(//(localhost)?)?", ""));
    }

    /** As an object store lists: the prefix may end within a name. */
    static List<FileInfo> list(String prefix) {
        String folder = prefix.substring(0, prefix.lastIndexOf('/') + 1);
        List<FileInfo> found = new ArrayList<>();
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(new LocalFile(folder).path())) {
            for (Path entry : entries) {
                String location = folder + entry.getFileName();
                if (location.startsWith(prefix)) {
                    describe(entry, location, found);
                }
            }
        } catch (NoSuchFileException e) {
            return List.of();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return found;
    }

    private static void describe(Path entry, String location, List<FileInfo> found) throws IOException {
        try {
            BasicFileAttributes facts = Files.readAttributes(entry, BasicFileAttributes.class);
            if (facts.isDirectory()) {
                found.addAll(list(location + "/"));
            } else {
                found.add(new FileInfo(
                        location, facts.size(), facts.lastModifiedTime().toMillis()));
            }
        } catch (NoSuchFileException e) {
            // Another task has just deleted it.
        }
    }

    void delete() {
        try {
            Files.deleteIfExists(path());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public long getLength() {
        try {
            return Files.size(path());
        } catch (NoSuchFileException e) {
            throw new NotFoundException(e, "%s is missing", location);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public SeekableInputStream newStream() {
        return org.apache.iceberg.Files.localInput(path().toFile()).newStream();
    }

    @Override
    public boolean exists() {
        return Files.exists(path());
    }

    @Override
    public InputFile toInputFile() {
        return this;
    }

    @Override
    public PositionOutputStream create() {
        return open(StandardOpenOption.CREATE_NEW);
    }

    @Override
    public PositionOutputStream createOrOverwrite() {
        return open(StandardOpenOption.CREATE);
    }

    private PositionOutputStream open(StandardOpenOption how) {
        try {
            Files.createDirectories(path().getParent());
            return new Output(
                    FileChannel.open(path(), how, StandardOpenOption.WRITE, StandardOpenOption.TRUNCATE_EXISTING));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static final class Output extends PositionOutputStream {
        private final FileChannel channel;
        private final OutputStream buffer;
        private long position;

        Output(FileChannel channel) {
            this.channel = channel;
            this.buffer = new BufferedOutputStream(Channels.newOutputStream(channel), BUFFER_BYTES);
        }

        @Override
        public long getPos() {
            return position;
        }

        @Override
        public void write(int oneByte) throws IOException {
            buffer.write(oneByte);
            position++;
        }

        @Override
        public void write(byte[] bytes, int from, int length) throws IOException {
            buffer.write(bytes, from, length);
            position += length;
        }

        @Override
        public void close() throws IOException {
            try (channel) {
                if (channel.isOpen()) {
                    buffer.flush();
                    channel.force(true);
                }
            }
        }
    }
}
