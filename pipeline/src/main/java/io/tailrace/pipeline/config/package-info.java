/**
 * The settings that all services and commands share.
 * <p>May use: pipeline.connect, registry, support.*.
 */
package io.tailrace.pipeline.config;
