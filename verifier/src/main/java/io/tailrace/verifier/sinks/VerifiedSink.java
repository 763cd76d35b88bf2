package io.tailrace.verifier.sinks;

import io.tailrace.pipeline.connect.ConnectorInfo;
import io.tailrace.sink.common.settings.SinkSettings;
import io.tailrace.sink.common.spi.TargetReader;
import io.tailrace.smt.select.SelectionRules;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * A connector, and the way to read what it has written.
 *
 * @param reader null if it is not compared, and {@code whyNot} says why
 * @param isRequired whether not comparing it leaves a question open
 */
public record VerifiedSink(
        ConnectorInfo connector, @Nullable TargetReader reader, String whyNot, boolean isRequired) {
    /** Those of its Select transforms, in order. Throws {@code ConfigException}. */
    public List<SelectionRules> selections() {
        Map<String, String> config = connector.config();
        return SinkFinder.aliases(config)
                .map(alias -> "transforms." + alias + ".")
                .filter(prefix -> SinkFinder.isSelect(config, prefix))
                .map(prefix -> SelectionRules.of(Utils.entriesWithPrefix(config, prefix)))
                .toList();
    }

    public String name() {
        return connector.name();
    }

    /** Whether it keeps, on purpose, rows that the source has lost to a TRUNCATE. */
    public boolean keepsRows() {
        return connector
                .config()
                .getOrDefault(SinkSettings.TRUNCATE, "")
                .strip()
                .equalsIgnoreCase("false");
    }

    public void close() {
        if (reader != null) {
            reader.close();
        }
    }
}
