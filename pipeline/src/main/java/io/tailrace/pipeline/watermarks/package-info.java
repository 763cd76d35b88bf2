/**
 * The watermark topic: its records, their format, and what a reader learns from them.
 *
 * <p>May use: core.*, events.*, registry, support.*.
 */
package io.tailrace.pipeline.watermarks;
