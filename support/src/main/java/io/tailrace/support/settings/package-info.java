/**
 * Reads and checks settings files, and fills in their references to secrets.
 * <p>May use: support.errors, support.secrets.
 */
package io.tailrace.support.settings;
