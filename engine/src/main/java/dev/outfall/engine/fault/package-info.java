/** How failures are told apart, waited out and provoked. */
@NullMarked
package dev.outfall.engine.fault;

import org.jspecify.annotations.NullMarked;
