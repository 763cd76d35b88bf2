/** The entry points. Each command has a package, which parses and prints and leaves the logic to other modules. */
package io.tailrace.cli;
