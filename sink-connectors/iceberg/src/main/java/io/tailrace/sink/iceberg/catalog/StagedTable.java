package io.tailrace.sink.iceberg.catalog;

import io.tailrace.sink.iceberg.storage.FileNames;
import java.time.Duration;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.io.OutputFileFactory;

/**
 * A table as it was at one moment, with changes that become one commit on exactly that state, or fail. Iceberg's own operations
 * would try again on a newer state, with offsets and positions that were worked out for the old one.
 */
public final class StagedTable implements TableOperations {
    private final TableIdentifier name;
    private final TableOperations real;
    private final TableMetadata base;
    private final LongSupplier clock;
    private final Queue<String> written = new ConcurrentLinkedQueue<>();
    private final CommitTurns turns;
    private volatile TableMetadata staged;

    /** When the first manifest was begun, by the steady clock. */
    private volatile long writingSince;

    StagedTable(TableIdentifier name, TableOperations real, TableMetadata base, LongSupplier clock, CommitTurns turns) {
        this.turns = turns;
        this.name = name;
        this.real = real;
        this.base = base;
        this.staged = base;
        this.clock = clock;
    }

    /** Its operations commit to the stage. */
    public Table table() {
        return over(this);
    }

    /** Its operations commit at once. */
    public Table unstaged() {
        return over(real);
    }

    private Table over(TableOperations operations) {
        return new BaseTable(operations, name.toString(), report -> {});
    }

    public void edit(Consumer<TableMetadata.Builder> change) {
        TableMetadata.Builder next = TableMetadata.buildFrom(staged);
        change.accept(next);
        staged = next.build();
    }

    /** Makes sure that every reader finds this state or a later one. It comes before its watermark is told. */
    public void ensureShown() {
        if (real instanceof FolderTable folder) {
            folder.ensureHint();
        }
    }

    public long now() {
        return clock.getAsLong();
    }

    /** It outlasts a commit that fails, so that the next try can have it. */
    public OutputFileFactory newDeleteFile(FileFormat format) {
        return OutputFileFactory.builderFor(table(), 0, 0)
                .format(format)
                .operationId(FileNames.own(base, now(), UUID.randomUUID() + "-deletes"))
                .build();
    }

    /**
     * @return whether there was anything to commit
     * @throws CommitFailedException if another writer was first, and nothing has changed
     */
    public boolean publish() {
        if (staged.changes().equals(base.changes())) {
            return false;
        }
        try {
            real.commit(base, staged);
            if (!written.isEmpty()) {
                turns.committed(Duration.ofNanos(System.nanoTime() - writingSince));
            }
            return true;
        } catch (CommitFailedException e) {
            written.forEach(io()::deleteFile);
            throw e;
        }
    }

    @Override
    public TableMetadata current() {
        return staged;
    }

    @Override
    public TableMetadata refresh() {
        return staged;
    }

    @Override
    public void commit(TableMetadata from, TableMetadata to) {
        staged = to;
    }

    @Override
    public FileIO io() {
        return real.io();
    }

    @Override
    public String metadataFileLocation(String file) {
        String location = real.metadataFileLocation(FileNames.own(base, now(), file));
        if (written.isEmpty()) {
            writingSince = System.nanoTime();
        }
        written.add(location);
        return location;
    }

    @Override
    public LocationProvider locationProvider() {
        return real.locationProvider();
    }
}
