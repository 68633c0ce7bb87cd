/** Real servers and independent readers, found on the machine and started for tests. */
@NullMarked
package dev.outfall.testkit.server;

import org.jspecify.annotations.NullMarked;
