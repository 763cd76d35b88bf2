/**
 * {@code tailrace verify}, with its report and progress bar.
 * <p>May use: cli.common, admin.*, pipeline.*, support.*, verifier.*.
 */
package io.tailrace.cli.verify;
