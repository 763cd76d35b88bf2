/** {@code tailrace verify}, with its report and progress bar. */
package io.tailrace.cli.verify;
