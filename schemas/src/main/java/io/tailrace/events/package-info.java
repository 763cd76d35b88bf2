/** Change events and row events, with their readers and writers. */
package io.tailrace.events;
