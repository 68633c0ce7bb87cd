/** What sources and sinks share: how a connector is found and what the engine gives it. */
@NullMarked
package dev.outfall.api.connector;

import org.jspecify.annotations.NullMarked;
