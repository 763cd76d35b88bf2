/** How both sources write to Kafka: change events, control records and parked entries, and when they count as acknowledged. */
package io.tailrace.pipeline.publish;
