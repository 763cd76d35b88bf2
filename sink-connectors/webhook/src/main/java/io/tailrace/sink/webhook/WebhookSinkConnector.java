package io.tailrace.sink.webhook;

import io.tailrace.sink.common.RowSinkConnector;
import io.tailrace.sink.common.settings.SinkValidation;
import io.tailrace.sink.common.spi.TargetReader;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.connector.Task;

/** Posts row events to a URL, signed as the Standard Webhooks specification says. */
public final class WebhookSinkConnector extends RowSinkConnector {
    @Override
    public ConfigDef config() {
        return WebhookSettings.definition();
    }

    @Override
    public Class<? extends Task> taskClass() {
        return WebhookSinkTask.class;
    }

    @Override
    public Optional<String> whyNotComparable(Map<String, String> settings) {
        return Optional.of("a webhook cannot be read back");
    }

    @Override
    public boolean replaysByItself(Map<String, String> settings) {
        return false;
    }

    @Override
    public List<String> types() {
        return List.of("webhook");
    }

    @Override
    public Map<String, String> connection(String url) {
        return Map.of(WebhookSettings.URL, url);
    }

    @Override
    public TargetReader reader(Map<String, String> settings) {
        throw new ConfigException("A webhook cannot be read back.");
    }

    /** It sends nothing, since a receiver may act on any request. */
    @Override
    protected void check(Map<String, String> proposed, SinkValidation validation) {
        WebhookSettings settings = new WebhookSettings(proposed);
        check(validation, WebhookSettings.URL, () -> settings.tls(settings.url()));
        check(validation, WebhookSettings.SECRET, settings::signer);
        check(validation, WebhookSettings.AUTHORIZATION, settings::authorization);
    }

    private static void check(SinkValidation validation, String name, Runnable parser) {
        try {
            parser.run();
        } catch (ConfigException e) {
            validation.add(name, String.valueOf(e.getMessage()));
        }
    }
}
