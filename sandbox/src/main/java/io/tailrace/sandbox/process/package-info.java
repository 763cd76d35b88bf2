/** Child processes, their files and their ports. */
package io.tailrace.sandbox.process;
