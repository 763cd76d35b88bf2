/** What all tasks of a process share: Kafka, the registry, metrics and health. */
package io.tailrace.reconciler.process;
