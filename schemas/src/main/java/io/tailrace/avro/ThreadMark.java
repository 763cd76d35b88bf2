package io.tailrace.avro;

/**
 * A mark that a sink task puts on its thread, on which Connect also converts and transforms its records. It is a system property,
 * since the converter, a transform and the task may each have this class from a plugin of their own.
 */
record ThreadMark(String name) {
    void set(boolean isSet) {
        if (isSet) {
            System.setProperty(property(), "true");
        } else {
            System.clearProperty(property());
        }
    }

    boolean isSet() {
        return Boolean.getBoolean(property());
    }

    private String property() {
        return "tailrace." + name + ".thread." + Thread.currentThread().getId();
    }
}
