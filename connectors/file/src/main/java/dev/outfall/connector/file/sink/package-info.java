/**
 * The file sink: files are staged in a hidden folder, committed by a record, then moved into view.
 */
@NullMarked
package dev.outfall.connector.file.sink;

import org.jspecify.annotations.NullMarked;
