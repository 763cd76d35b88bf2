/** One task: routes the change and control records of one partition number, and does its background work. */
package io.tailrace.reconciler.task;
