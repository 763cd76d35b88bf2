/** Kafka clients with the settings that the guarantees rest on, and their errors in plain words. */
package io.tailrace.pipeline.kafka;
