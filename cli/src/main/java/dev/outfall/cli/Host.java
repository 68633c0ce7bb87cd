package dev.outfall.cli;

import java.util.Map;

/**
 * The process that a command runs in.
 *
 * @param isOwn false inside a test, whose logging and signals a command must leave alone
 */
record Host(Terminal terminal, Map<String, String> environment, boolean isOwn) {}
