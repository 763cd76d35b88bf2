/**
 * Names, creates, corrects and watches a prefix's topics.
 * <p>May use: pipeline.config, pipeline.kafka, core.*, support.*.
 */
package io.tailrace.pipeline.topics;
