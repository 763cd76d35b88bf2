/**
 * Makes Connect's connectors match a pipeline file.
 *
 * <p>May use: apply.file, apply.connectors, core.*, pipeline.*, smt.*, support.*.
 */
package io.tailrace.apply;
