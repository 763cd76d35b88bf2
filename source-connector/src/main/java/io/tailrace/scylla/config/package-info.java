/** The connector's settings, and each task's share of the token ring. */
package io.tailrace.scylla.config;
