package io.tailrace.pipeline.watermarks;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/**
 * The watermarks under one key, for readers of the row topic who are at any distance behind. It keeps a few (Bounded): all of the
 * latest, and fewer the older they are. Leaving one out only makes an answer more cautious.
 */
final class WatermarkSeries {
    static final int MOST = 32;

    private record Point(long time, long offset) {}

    /** Both the times and the offsets rise. */
    private final List<Point> points = new ArrayList<>(1);

    private Watermark last;

    WatermarkSeries(Watermark first) {
        last = first;
        advance(first.time());
    }

    Watermark last() {
        return last;
    }

    void take(Watermark next) {
        last = next;
        advance(next.time());
    }

    /** Notes a time that holds at the last record's offset. */
    void advance(long time) {
        if (time > timeAt(Long.MAX_VALUE)) {
            points.removeIf(point -> point.offset() >= last.offset());
            points.add(new Point(time, last.offset()));
            if (points.size() > MOST) {
                points.remove(leastMissed(time));
            }
        }
    }

    /** The inner point that leaves the smallest gap for its age. */
    private int leastMissed(long now) {
        return IntStream.range(1, points.size() - 1)
                .boxed()
                .min(Comparator.comparingDouble(i ->
                        (double) (points.get(i + 1).time() - points.get(i - 1).time())
                                / (now - points.get(i).time())))
                .orElseThrow();
    }

    /** 0 if none is known at or before the position. */
    long timeAt(long position) {
        for (int i = points.size() - 1; i >= 0; i--) {
            if (points.get(i).offset() <= position) {
                return points.get(i).time();
            }
        }
        return 0;
    }

    OptionalLong offsetAt(long time) {
        return points.stream()
                .filter(point -> point.time() >= time)
                .mapToLong(Point::offset)
                .findFirst();
    }
}
