/**
 * Names, creates, corrects and watches a prefix's topics.
 * <p>May use: pipeline.config, pipeline.kafka, pipeline.policy, core.*, support.*.
 */
package io.tailrace.pipeline.topics;
