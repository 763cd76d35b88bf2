/**
 * What a verification reports: verdicts, wrong rows and progress.
 * <p>May use: core.*, sink.common.*.
 */
package io.tailrace.verifier.result;
