/**
 * The entry points. Each command has a package, which parses and prints and leaves the logic to other modules.
 * <p>May use: cli.apply, cli.server, cli.forget, cli.wait, cli.agent, cli.demo, cli.doctor, cli.parked, cli.reconciler, cli.repartition, cli.retire, cli.sandbox,
 * cli.snapshot, cli.status, cli.tail, cli.trace, cli.console, cli.verify, pipeline.*, support.*.
 */
package io.tailrace.cli;
