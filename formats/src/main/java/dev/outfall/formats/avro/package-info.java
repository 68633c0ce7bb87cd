/** Avro: schemas, records, container files, and messages whose schemas a registry keeps. */
@NullMarked
package dev.outfall.formats.avro;

import org.jspecify.annotations.NullMarked;
