package io.tailrace.sink.iceberg.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tailrace.sink.iceberg.storage.FolderStore;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.StreamSupport;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.LocationProvider;
import org.jspecify.annotations.Nullable;

/**
 * A table in the layout of Iceberg's Hadoop catalog, which readers open by its path. A commit is the creation of the next
 * numbered file, which only one writer can do.
 */
final class FolderTable implements TableOperations {
    private static final Pattern VERSION = Pattern.compile(".*/v(\\d{1,9})(\\.gz)?\\.metadata\\.json");
    private static final String HINT = "version-hint.text";

    private final String location;
    private final FolderStore store;
    private @Nullable TableMetadata current;

    /** Tells the file that was read from one of the same name in a folder that was made again. */
    private String stamp = "";

    private int hinted;

    FolderTable(String location, FolderStore store) {
        this.location = location;
        this.store = store;
    }

    String location() {
        return location;
    }

    @Override
    public synchronized @Nullable TableMetadata current() {
        return current;
    }

    @Override
    public synchronized @Nullable TableMetadata refresh() {
        FileInfo newest = newest();
        String found = newest == null ? "" : newest.location() + " " + newest.createdAtMillis() + " " + newest.size();
        if (!found.equals(stamp)) {
            current = newest == null ? null : TableMetadataParser.read(io(), newest.location());
            stamp = found;
        }
        return current;
    }

    private @Nullable FileInfo newest() {
        return StreamSupport.stream(
                        store.io().listPrefix(metadataFileLocation("v")).spliterator(), false)
                .filter(file -> versionOf(file.location()) > 0)
                .max(Comparator.comparingInt(file -> versionOf(file.location())))
                .orElse(null);
    }

    private static int versionOf(String file) {
        Matcher name = VERSION.matcher(file);
        return name.matches() ? Integer.parseInt(name.group(1)) : 0;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // One file is read once.
    public synchronized void commit(@Nullable TableMetadata base, TableMetadata next) {
        if (base == next) {
            return;
        }
        int version = base == null ? 1 : versionOf(base.metadataFileLocation()) + 1;
        String file = metadataFileLocation("v" + version + ".metadata.json");
        if (refresh() != base || !store.create(file, TableMetadataParser.toJson(next))) {
            throw new CommitFailedException("Another writer has changed %s", location);
        }
        // A task that was frozen can make a version that has come and gone. Its base has then gone too.
        if (base != null && !io().newInputFile(base.metadataFileLocation()).exists()) {
            io().deleteFile(file);
            throw new CommitStateUnknownException(new IllegalStateException(location + " has gone on meanwhile"));
        }
        publishHint(version);
        CatalogUtil.deleteRemovedMetadataFiles(io(), base, next);
    }

    /** Another writer may have been killed between its commit and its hint, which readers go by. */
    synchronized void ensureHint() {
        int version = versionOf(requireNonNull(current).metadataFileLocation());
        if (version != hinted && readHint() < version) {
            publishHint(version);
        }
        hinted = version;
    }

    private int readHint() {
        try (InputStream in = io().newInputFile(metadataFileLocation(HINT)).newStream()) {
            String text = new String(in.readAllBytes(), UTF_8).strip();
            return text.matches("\\d{1,9}") ? Integer.parseInt(text) : 0;
        } catch (NotFoundException e) {
            return 0;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Of two writers, the earlier one may be the last to write its hint. */
    private void publishHint(int version) {
        hinted = 0;
        for (int newest = version; newest > hinted; ) {
            store.replace(metadataFileLocation(HINT), Integer.toString(newest));
            hinted = newest;
            FileInfo file = newest();
            newest = file == null ? 0 : versionOf(file.location());
        }
    }

    @Override
    public FileIO io() {
        return store.io();
    }

    @Override
    public String metadataFileLocation(String name) {
        return location + "/metadata/" + name;
    }

    @Override
    public LocationProvider locationProvider() {
        return LocationProviders.locationsFor(
                location, requireNonNull(current()).properties());
    }
}
