package io.tailrace.sink.webhook;

import java.time.Duration;

/** How many bytes of events go in a request. It halves when one is too large or too slow, and grows again with quick answers. */
final class RequestLimit {
    /** Below the 100 kB at which common web frameworks refuse a body. */
    private static final int MOST_BYTES = 64 << 10;
    /** A quicker failure is not due to the amount of work. */
    private static final Duration SLOW = Duration.ofSeconds(1);

    private static final int ANSWERS_TO_GROW = 16;

    private int bytes = MOST_BYTES;
    private Duration quick = SLOW;
    private int quickAnswers;

    int bytes() {
        return bytes;
    }

    void tooLarge(int requestBytes) {
        bytes = Math.max(1, Math.min(bytes, requestBytes / 2));
        quickAnswers = 0;
    }

    void failed(int requestBytes, Duration time) {
        if (time.compareTo(SLOW) >= 0) {
            tooLarge(requestBytes);
            quick = time.dividedBy(3);
        }
    }

    void taken(int requestBytes, Duration time) {
        if (time.compareTo(quick) < 0 && ++quickAnswers >= ANSWERS_TO_GROW) {
            bytes = Math.min(MOST_BYTES, Math.max(bytes, 2 * requestBytes));
            quickAnswers = 0;
        }
    }
}
