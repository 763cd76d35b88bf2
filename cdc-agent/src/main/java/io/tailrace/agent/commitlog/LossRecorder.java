package io.tailrace.agent.commitlog;

import java.io.IOException;

/** Durably notes that changes will not be published, so that every table is resynced. */
@FunctionalInterface
public interface LossRecorder {
    void noteLoss() throws IOException;
}
