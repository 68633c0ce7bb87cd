package dev.outfall.connector.file.sink;

/**
 * A data file that awaits its commit.
 *
 * @param name its name in the flow's folder
 * @param path its name among the batch's files, after its partition's folders
 */
record StagedFile(String name, String path, long rows) {}
