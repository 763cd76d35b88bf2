/** The options and the output that commands share. */
package io.tailrace.cli.common;
