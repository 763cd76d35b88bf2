package io.tailrace.scylla;

import io.tailrace.support.errors.SetupException;
import java.lang.management.ManagementFactory;
import java.util.stream.Stream;
import javax.management.InstanceNotFoundException;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/**
 * Notices a worker that writes its sources' records in transactions. There a resync could wait for an offset that only a
 * transaction marker has. Connect's API does not tell a task, but only such a worker gives one metrics of transactions.
 */
final class ExactlyOnceWorker {
    private static final String TASKS = "kafka.connect:type=source-task-metrics,*";
    private static final String METRIC = "transaction-size-max";

    private ExactlyOnceWorker() {}

    /** For a task that is starting, whose metrics are registered by then. */
    static void refuse() {
        MBeanServer beans = ManagementFactory.getPlatformMBeanServer();
        try {
            for (ObjectName task : beans.queryNames(new ObjectName(TASKS), null)) {
                if (hasTransactions(beans, task)) {
                    throw new SetupException("This worker has exactly.once.source.support=enabled, which the ScyllaDB"
                            + " source does not support or need. Run it in a Connect cluster without that.");
                }
            }
        } catch (JMException e) {
            throw new IllegalStateException("Cannot read the worker's metrics", e);
        }
    }

    private static boolean hasTransactions(MBeanServer beans, ObjectName task) throws JMException {
        try {
            return Stream.of(beans.getMBeanInfo(task).getAttributes())
                    .anyMatch(attribute -> attribute.getName().equals(METRIC));
        } catch (InstanceNotFoundException anotherTaskHasStopped) {
            return false;
        }
    }
}
