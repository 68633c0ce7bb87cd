package dev.outfall.connector.file.source;

import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import dev.outfall.api.row.RowBuilder;
import dev.outfall.api.source.BadRowException;
import dev.outfall.api.source.NewColumnsException;
import dev.outfall.api.source.Slice;
import dev.outfall.api.source.Split;
import dev.outfall.api.source.SplitReader;
import dev.outfall.formats.decode.Columns;
import dev.outfall.formats.decode.Input;
import dev.outfall.formats.decode.InputReader;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;

/** One whole file, which must hold what it held when its batch was chosen. */
record FileSplit(Location location, FileVersion version, InputReader format, Columns columns)
    implements Split {
  static Slice slice(FileTree tree, List<FileVersion> files, InputReader format, Columns columns) {
    return new Slice.Splits(
        files.stream()
            .map(version -> new FileSplit(tree.locate(version.file()), version, format, columns))
            .toList());
  }

  @Override
  public long size() {
    return version.file().size();
  }

  @Override
  public SplitReader open(Consumer<String> warnings) throws IOException {
    FileVersion present = version.require(location);
    CheckedInputStream bytes = new CheckedInputStream(location.open(), new CRC32C());
    SplitReader rows =
        format.open(
            new Input(location.label(), bytes, version.file().folderValues()), columns, warnings);
    RowTally tally = new RowTally();
    return new SplitReader() {
      @Override
      public boolean next(RowBuilder row) throws Exception {
        try {
          if (rows.next(row)) {
            tally.addGood();
            return true;
          }
        } catch (BadRowException | RefusedException | NewColumnsException e) {
          // What looks like a fault in the file may be a write that is under way.
          present.require(location);
          if (e instanceof BadRowException bad) {
            tally.addBad(bad);
          }
          throw e;
        }
        if (bytes.getChecksum().getValue() != version.crc32c()) {
          throw FileVersion.changed(location);
        }
        tally.finish(location.label(), warnings);
        return false;
      }

      @Override
      public void close() throws Exception {
        rows.close();
      }
    };
  }
}
