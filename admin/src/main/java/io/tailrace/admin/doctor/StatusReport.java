package io.tailrace.admin.doctor;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.tailrace.admin.status.Status;
import java.util.List;

/** A status with its errors: the document of {@code status --json}. */
public record StatusReport(@JsonUnwrapped Status status, List<Finding> problems) {
    public static StatusReport of(Status status) {
        return new StatusReport(status, StatusChecks.errors(status));
    }
}
