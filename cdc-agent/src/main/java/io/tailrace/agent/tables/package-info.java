/** The node's schema, and the capture state of each table: its generation, and how far its snapshot is. */
package io.tailrace.agent.tables;
