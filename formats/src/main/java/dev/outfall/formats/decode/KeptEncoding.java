package dev.outfall.formats.decode;

import dev.outfall.api.source.BadRowException;
import dev.outfall.api.source.KeptRecord;
import java.nio.charset.Charset;

/**
 * The part of a {@link KeptRecord}'s context that each record of a text file has.
 *
 * @param encoding the character set that the source declared
 */
record KeptEncoding(String encoding) {
  /** Rejects a record if some text from its file would be another in the present encoding. */
  static void require(KeptRecord kept, String present, String text) throws BadRowException {
    String then = kept.part(KeptEncoding.class).encoding();
    if (!then.equals(present)
        && !readsAlike(text, Charset.forName(then), Charset.forName(present))) {
      throw kept.lost("it was kept as " + then + " text, and the encoding is now " + present);
    }
  }

  private static boolean readsAlike(String text, Charset then, Charset now) {
    String line = text + "\n";
    return then.canEncode() && new String(line.getBytes(then), now).equals(line);
  }
}
