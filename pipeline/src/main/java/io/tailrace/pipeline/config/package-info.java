/** The settings that all services and commands share. */
package io.tailrace.pipeline.config;
