/**
 * The forget command.
 *
 * <p>May use: core.*, pipeline.*, cli.common, support.*, verifier.
 */
package io.tailrace.cli.forget;
