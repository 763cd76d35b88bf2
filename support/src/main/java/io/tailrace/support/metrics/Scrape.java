package io.tailrace.support.metrics;

/**
 * One answer to Prometheus, in its text format 0.0.4. Counters and gauges are all that is needed, and they are too
 * little to put a client library on a database node for.
 */
public final class Scrape {
    static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

    /** One metric. Add all its samples before the next is begun. */
    public final class Family {
        private final String name;

        private Family(String name, String type, String help) {
            this.name = name;
            text.append("# HELP ").append(name).append(' ').append(help).append('\n');
            text.append("# TYPE ").append(name).append(' ').append(type).append('\n');
        }

        /** @param labels names and values in turn */
        public void add(double value, String... labels) {
            text.append(name);
            for (int i = 0; i < labels.length; i += 2) {
                text.append(i == 0 ? '{' : ',').append(labels[i]).append("=\"");
                text.append(escape(labels[i + 1])).append('"');
            }
            text.append(labels.length == 0 ? " " : "} ");
            text.append(value == (long) value ? Long.toString((long) value) : Double.toString(value));
            text.append('\n');
        }
    }

    private final StringBuilder text = new StringBuilder();

    public Family gauge(String name, String help) {
        return new Family(name, "gauge", help);
    }

    public Family counter(String name, String help) {
        return new Family(name, "counter", help);
    }

    private static String escape(String value) {
        return value.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
