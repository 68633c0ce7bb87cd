/**
 * A pipeline as it was declared, before any of it is checked. Every front end produces this model.
 */
@NullMarked
package dev.outfall.api.model;

import org.jspecify.annotations.NullMarked;
