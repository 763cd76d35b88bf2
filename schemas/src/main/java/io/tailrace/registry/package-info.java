/** The schema registry client and its wire format. */
package io.tailrace.registry;
