/** {@code tailrace demo}: plays a CQL file on a temporary sandbox, and shows what each statement does. */
package io.tailrace.cli.demo;
