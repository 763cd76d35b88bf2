package io.tailrace.sink.webhook;

import io.tailrace.sink.common.RowSinkTask;
import io.tailrace.sink.common.spi.TargetWriter;
import java.time.InstantSource;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One task of the webhook sink. Its writers share what the receiver has acknowledged, and how long it wants them to wait. */
public final class WebhookSinkTask extends RowSinkTask<WebhookSettings> {
    private final Acknowledgements acknowledged = new Acknowledgements();
    private final InstantSource clock;
    private @Nullable Endpoint endpoint;

    public WebhookSinkTask() {
        this(InstantSource.system());
    }

    WebhookSinkTask(InstantSource clock) {
        this.clock = clock;
    }

    @Override
    protected WebhookSettings settings(Map<String, String> settings) {
        return new WebhookSettings(settings);
    }

    @Override
    protected TargetWriter newWriter(WebhookSettings settings) {
        if (endpoint == null) {
            endpoint = new Endpoint(settings, clock);
        }
        return new WebhookWriter(endpoint, acknowledged, clock);
    }
}
