/** The settings that every sink has, and the checks of a connector's configuration. */
package io.tailrace.sink.common.settings;
