package io.tailrace.sink.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.sink.common.rows.Hashes;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.spi.TargetUnavailableException;
import io.tailrace.support.http.HttpCaller;
import io.tailrace.support.http.NoAnswerException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The receiver's URL, and what its answers mean. Thread-safe. */
final class Endpoint {
    private static final Duration LONGEST_WAIT = Duration.ofHours(1);
    private static final int MAX_ANSWER_BYTES = 16 << 20;
    private static final int GONE = 410;
    private static final int TOO_LARGE = 413;
    /** These speak of the receiver as a whole. Any other may be due to one table's events. */
    private static final Set<Integer> OUTAGES = Set.of(408, GONE, 429, 502, 503, 504);

    private final URI url;
    private final String origin;
    private final Signer signer;
    private final Optional<String> authorization;
    private final HttpCaller http;
    private final InstantSource clock;
    private Instant waitUntil = Instant.MIN;
    private String waitReason = "";

    Endpoint(WebhookSettings settings, InstantSource clock) {
        this.clock = clock;
        url = settings.url();
        origin = url.getScheme() + "://" + url.getRawAuthority();
        signer = settings.signer();
        authorization = settings.authorization();
        http = new HttpCaller(settings.tls(url), settings.timeout(), MAX_ANSWER_BYTES);
    }

    /** Returns false if the body is too large for the receiver. It throws as {@link TargetWriter#write} does. */
    boolean post(String body) {
        requireWaitOver();
        HttpCaller.Answer answer;
        try {
            answer = http.send(request(body));
        } catch (NoAnswerException e) {
            throw new TargetUnavailableException(e.explain("the webhook", origin, WebhookSettings.URL, ""));
        }
        int status = answer.status();
        if (answer.isOk() || status == TOO_LARGE) {
            return answer.isOk();
        }
        // The answer's text could repeat a row.
        String reason = "The webhook at " + origin + " answers " + status + ". " + remedy(status);
        Instant now = clock.instant();
        Duration wait = answer.headers()
                .firstValue("Retry-After")
                .map(value -> retryAfter(value, now))
                .orElse(status == GONE ? LONGEST_WAIT : Duration.ZERO);
        if (wait.compareTo(Duration.ZERO) > 0) {
            startWait(reason, now.plus(Collections.min(List.of(wait, LONGEST_WAIT))));
            requireWaitOver();
        }
        throw OUTAGES.contains(status) ? new TargetUnavailableException(reason) : new TableBlockedException(reason);
    }

    private HttpRequest request(String body) {
        byte[] bytes = body.getBytes(UTF_8);
        // The same events give the same id, whichever task sends them and however often.
        String id = "msg_" + Hashes.name(body);
        long seconds = clock.instant().getEpochSecond();
        HttpRequest.Builder request = HttpRequest.newBuilder(url)
                .header("Content-Type", HttpCaller.JSON)
                .header("User-Agent", "Tailrace")
                .header("webhook-id", id)
                .header("webhook-timestamp", Long.toString(seconds))
                .header("webhook-signature", signer.sign(id, seconds, bytes));
        authorization.ifPresent(value -> request.header("Authorization", value));
        return request.POST(HttpRequest.BodyPublishers.ofByteArray(bytes)).build();
    }

    private synchronized void startWait(String reason, Instant until) {
        if (until.isAfter(waitUntil)) {
            waitUntil = until;
            waitReason = reason + " The next request waits until " + until.truncatedTo(ChronoUnit.SECONDS) + ".";
        }
    }

    private synchronized void requireWaitOver() {
        if (clock.instant().isBefore(waitUntil)) {
            throw new TargetUnavailableException(waitReason);
        }
    }

    /** The header has seconds or a date. With anything else, the usual backoff applies. */
    private static Duration retryAfter(String value, Instant now) {
        if (value.matches("\\d{1,18}")) {
            return Duration.ofSeconds(Long.parseLong(value));
        }
        try {
            return Duration.between(now, DateTimeFormatter.RFC_1123_DATE_TIME.parse(value, Instant::from));
        } catch (DateTimeParseException e) {
            return Duration.ZERO;
        }
    }

    private static String remedy(int status) {
        if (status / 100 == 3) {
            return "Redirects are not followed. Set " + WebhookSettings.URL + " to the final address.";
        }
        return switch (status) {
            case 401, 403 ->
                "Check " + WebhookSettings.SECRET + ", " + WebhookSettings.AUTHORIZATION + " and the clocks.";
            case 404, 405 -> "Check the path in " + WebhookSettings.URL + ".";
            case GONE -> "It wants no more events, so delete the connector.";
            default -> "See the receiver's log.";
        };
    }
}
