/** Reads and checks settings files, and fills in their references to secrets. */
package io.tailrace.support.settings;
