package io.tailrace.sink.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.spi.TargetUnavailableException;
import io.tailrace.sink.common.spi.TargetWriter;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Sends one table's events in order, in requests of a size that the receiver takes, each after the answer to the last. */
final class WebhookWriter implements TargetWriter {
    private record Entry(SinkEvent event, @Nullable String cause, String json, int bytes) {
        static Entry of(SinkEvent event, @Nullable String cause, boolean withBefore) {
            String json = Payloads.event(event, cause, withBefore);
            return new Entry(event, cause, json, json.getBytes(UTF_8).length + 1);
        }
    }

    private final Endpoint endpoint;
    private final Acknowledgements acknowledged;
    private final InstantSource clock;
    private final RequestLimit limit = new RequestLimit();

    WebhookWriter(Endpoint endpoint, Acknowledgements acknowledged, InstantSource clock) {
        this.clock = clock;
        this.endpoint = endpoint;
        this.acknowledged = acknowledged;
    }

    @Override
    public void write(List<SinkEvent> events, BiConsumer<SinkEvent, String> rejected) {
        send(events, event -> event.detail("cause"), rejected);
    }

    /** As the reconciler does for a row that is too large, so that the receiver does not keep the earlier version. */
    @Override
    public void withhold(List<SinkEvent> events) {
        send(events.stream().map(SinkEvent::deleteOfEarlier).toList(), event -> "withheld", (event, reason) -> {});
    }

    private void send(
            List<SinkEvent> events,
            Function<SinkEvent, @Nullable String> cause,
            BiConsumer<SinkEvent, String> rejected) {
        List<Entry> entries = new ArrayList<>();
        for (SinkEvent event : events) {
            try {
                if (!acknowledged.has(event)) {
                    entries.add(Entry.of(event, cause.apply(event), true));
                }
            } catch (RejectedRowException e) {
                rejected.accept(event, String.valueOf(e.getMessage()));
            }
        }
        for (int at = 0; at < entries.size(); ) {
            List<Entry> request = firstRequestOf(entries.subList(at, entries.size()));
            if (post(request)) {
                at += request.size();
            } else if (request.size() > 1) {
                limit.tooLarge(bytesOf(request));
            } else {
                Entry alone = entries.get(at++);
                if (alone.event().before() == null || !post(List.of(Entry.of(alone.event(), alone.cause(), false)))) {
                    rejected.accept(
                            alone.event(),
                            "the webhook answers 413 to its " + alone.bytes()
                                    + " bytes. Raise the receiver's limit on the size of a body.");
                }
            }
        }
    }

    private List<Entry> firstRequestOf(List<Entry> entries) {
        int count = 1;
        long bytes = entries.get(0).bytes();
        while (count < entries.size() && bytes + entries.get(count).bytes() <= limit.bytes()) {
            bytes += entries.get(count++).bytes();
        }
        return entries.subList(0, count);
    }

    private static int bytesOf(List<Entry> entries) {
        return entries.stream().mapToInt(Entry::bytes).sum();
    }

    private boolean post(List<Entry> entries) {
        String body = Payloads.request(
                entries.get(entries.size() - 1).event(),
                entries.stream().map(Entry::json).toList());
        Instant start = clock.instant();
        try {
            if (!endpoint.post(body)) {
                return false;
            }
        } catch (TargetUnavailableException | TableBlockedException e) {
            limit.failed(bytesOf(entries), Duration.between(start, clock.instant()));
            throw e;
        }
        limit.taken(bytesOf(entries), Duration.between(start, clock.instant()));
        entries.forEach(entry -> acknowledged.add(entry.event()));
        return true;
    }

    @Override
    public boolean needsEveryVersion() {
        return true;
    }

    @Override
    public void close() {}
}
