package dev.outfall.campaign;

import java.io.DataInputStream;
import java.io.IOException;
import java.util.Optional;

/** Follows what a client says on one connection, as far as is needed to find its commits. */
interface Wire {
  /** Reads the next message whole. */
  byte[] read(DataInputStream client) throws IOException;

  /** Returns what the message commits, if it commits rows. It is given every message, in order. */
  Optional<String> commitIn(byte[] message);

  /** Tells whether the first bytes of the answer to a commit say that it worked. */
  boolean confirms(byte[] reply);
}
