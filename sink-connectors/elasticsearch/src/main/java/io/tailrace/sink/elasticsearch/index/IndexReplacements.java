package io.tailrace.sink.elasticsearch.index;

import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.spi.TargetUnavailableException;
import io.tailrace.sink.elasticsearch.client.ElasticsearchClient;
import io.tailrace.sink.elasticsearch.client.ElasticsearchSettings;
import io.tailrace.sink.elasticsearch.client.IndexNames;
import io.tailrace.sink.elasticsearch.client.IndexTarget;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * Completes the replacement of indices, in the background, while their tables wait. Every task that meets one does so: the
 * task that began it may be gone.
 */
final class IndexReplacements implements AutoCloseable {
    /** Long enough for a small index, whose table then need not pause. */
    private static final long FIRST_WAIT_MILLIS = 1500;

    private final ElasticsearchSettings settings;
    private final Map<IndexTarget, FutureTask<Void>> running = new HashMap<>();

    IndexReplacements(ElasticsearchSettings settings) {
        this.settings = settings;
    }

    /** Returns once the index is to be read again, and until then throws {@link TableBlockedException}. */
    void complete(IndexTarget place, Index old) {
        boolean isNew = !running.containsKey(place);
        FutureTask<Void> work = running.computeIfAbsent(place, absent -> start(old.name(), old.uuid()));
        try {
            work.get(isNew ? FIRST_WAIT_MILLIS : 0, TimeUnit.MILLISECONDS);
            running.remove(place);
        } catch (ExecutionException e) {
            running.remove(place);
            throw e.getCause() instanceof RuntimeException known ? known : new ConnectException(e.getCause());
        } catch (TimeoutException | InterruptedException e) {
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            throw new TableBlockedException("The index " + old.name() + " is being copied to "
                    + old.mark().successor() + ", since a column has another type. The table goes on after that.");
        }
    }

    /** For a place whose index is not being replaced. */
    void forget(IndexTarget place) {
        FutureTask<Void> work = running.get(place);
        if (work != null && work.isDone()) {
            running.remove(place);
        }
    }

    private FutureTask<Void> start(String name, String uuid) {
        FutureTask<Void> work = new FutureTask<>(() -> replace(name, uuid), null);
        Thread thread = new Thread(work, "tailrace-replace-" + name);
        thread.setDaemon(true);
        thread.start();
        return work;
    }

    private void replace(String name, String uuid) {
        Indices indices = new Indices(new ElasticsearchClient(settings), settings);
        Index old = indices.read(name);
        if (old == null || !old.uuid().equals(uuid) || old.mark().successor().isEmpty()) {
            return;
        }
        Index next = indices.read(old.mark().successor());
        if (next == null) {
            old.put(old.mark().withSuccessor("")); // The task that needs it makes it again.
            return;
        }
        try {
            new IndexCopy(old, next, settings).run();
            Index latest = indices.read(name);
            if (latest != null && latest.uuid().equals(uuid)) {
                SuccessorIndex.takeOver(latest, next);
            }
        } catch (ConnectException | TargetUnavailableException e) {
            Index latest = indices.read(name);
            if (latest != null && latest.uuid().equals(uuid)) {
                throw e;
            }
        }
        discardIfUnused(indices.read(next.name()));
    }

    /** Every successor that took over has an alias. This one's old index was deleted meanwhile. */
    private static void discardIfUnused(@Nullable Index next) {
        if (next != null && next.definition().path("aliases").isEmpty()) {
            next.cluster().send("DELETE", IndexNames.path(next.name()), null);
        }
    }

    @Override
    public void close() {
        running.values().forEach(work -> work.cancel(true));
    }
}
