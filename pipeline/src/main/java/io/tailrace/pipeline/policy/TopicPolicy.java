package io.tailrace.pipeline.policy;

import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.DELETE_RETENTION_MS_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.MAX_COMPACTION_LAG_MS_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.MAX_MESSAGE_BYTES_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.RETENTION_MS_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.SEGMENT_MS_CONFIG;

import io.tailrace.support.errors.TailraceException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the settings that a broker allows. Managed services cap some and refuse others, and none tells which but by refusing. */
public final class TopicPolicy {
    private static final Logger LOG = LoggerFactory.getLogger(TopicPolicy.class);

    /** By exact class: refusals of a login, a name or a count extend these. */
    private static final Set<Class<?>> REFUSALS =
            Set.of(PolicyViolationException.class, InvalidConfigurationException.class, InvalidRequestException.class);

    private static final long LEAST_MESSAGE_BYTES = 1 << 20;
    private static final String LONG_SEGMENT = Long.toString(Duration.ofHours(6).toMillis());

    private TopicPolicy() {}

    /**
     * Returns the wanted settings, or the nearest that the broker takes.
     *
     * @param request throws if it does not take these
     */
    public static Map<String, String> negotiate(
            String topic, Map<String, String> wanted, Consumer<Map<String, String>> request) {
        if (refusal(request, wanted).isEmpty()) {
            return wanted;
        }
        Map<String, String> granted = new TreeMap<>(wanted);
        granted.keySet().retainAll(Set.of(CLEANUP_POLICY_CONFIG));
        request.accept(granted);
        for (Map.Entry<String, String> setting : new TreeMap<>(wanted).entrySet()) {
            if (!granted.containsKey(setting.getKey())) {
                grantNearest(setting, granted, request);
            }
        }
        LOG.info("The broker's policy refuses {} for {}, which gets {}", new TreeMap<>(wanted), topic, granted);
        return granted;
    }

    private static void grantNearest(
            Map.Entry<String, String> setting, Map<String, String> granted, Consumer<Map<String, String>> request) {
        Optional<TailraceException> refusal = Optional.empty();
        for (Map.Entry<String, String> form : formsOf(setting)) {
            Map<String, String> more = new HashMap<>(granted);
            more.put(form.getKey(), form.getValue());
            refusal = refusal(request, more);
            if (refusal.isEmpty()) {
                granted.putAll(more);
                return;
            }
        }
        // Without the mark, sinks would remove the rows that the topic is yet to get.
        if (FillingMark.isValue(setting.getValue())) {
            throw refusal.orElseThrow();
        }
    }

    /** The best comes first. */
    private static List<Map.Entry<String, String>> formsOf(Map.Entry<String, String> setting) {
        String value = setting.getValue();
        Stream<Map.Entry<String, String>> others = switch (setting.getKey()) {
            case MAX_MESSAGE_BYTES_CONFIG ->
                LongStream.iterate(
                                Long.highestOneBit(Long.parseLong(value)),
                                bytes -> bytes >= LEAST_MESSAGE_BYTES,
                                bytes -> bytes / 2)
                        .mapToObj(bytes -> Map.entry(MAX_MESSAGE_BYTES_CONFIG, Long.toString(bytes)));
            case SEGMENT_MS_CONFIG ->
                Stream.of(Map.entry(MAX_COMPACTION_LAG_MS_CONFIG, value), Map.entry(SEGMENT_MS_CONFIG, LONG_SEGMENT));
            case DELETE_RETENTION_MS_CONFIG ->
                FillingMark.isValue(value) ? Stream.of(Map.entry(RETENTION_MS_CONFIG, value)) : Stream.empty();
            default -> Stream.empty();
        };
        return Stream.concat(Stream.of(setting), others).toList();
    }

    private static Optional<TailraceException> refusal(
            Consumer<Map<String, String>> request, Map<String, String> settings) {
        try {
            request.accept(settings);
            return Optional.empty();
        } catch (TailraceException e) {
            if (isRefusal(e)) {
                return Optional.of(e);
            }
            throw e;
        }
    }

    public static boolean isRefusal(TailraceException failure) {
        return failure.getCause() != null
                && REFUSALS.contains(failure.getCause().getClass());
    }
}
