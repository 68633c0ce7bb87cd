/** The file source: reads each file in a folder once, and notices when one changes afterwards. */
@NullMarked
package dev.outfall.connector.file.source;

import org.jspecify.annotations.NullMarked;
