/**
 * What connectors' tests share: the sink suite, a pipeline to run in a test, and fault injection.
 */
@NullMarked
package dev.outfall.testkit;

import org.jspecify.annotations.NullMarked;
