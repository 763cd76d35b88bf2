package io.tailrace.verifier.result;

/** Hears how far a verification is. It may be called many times a second. */
public interface ProgressListener {
    /** @param done from 0 to 1, or negative if that is not known */
    void show(String what, double done, long count);

    void say(String text);
}
