package dev.outfall.connector.file.sink;

import dev.outfall.api.sink.BatchTransaction;
import dev.outfall.api.sink.Receipt;
import dev.outfall.api.sink.Stager;
import dev.outfall.formats.journal.Journal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One attempt to add a flow's next commit record. */
final class FileTransaction implements BatchTransaction {
  private final Layout layout;
  private final FlowFolder folder;
  private final Optional<Receipt> receipt;
  private final long found;
  private final String attempt;
  private boolean mayHaveCommitted;

  FileTransaction(Layout layout, FlowFolder folder) throws IOException {
    this.layout = layout;
    this.folder = folder;
    Optional<Journal.Entry<Commit>> latest = folder.recover();
    receipt = latest.map(entry -> entry.content().receipt());
    found = latest.map(Journal.Entry::number).orElse(0L);
    attempt = FlowFolder.newAttempt(found + 1);
  }

  @Override
  public Optional<Receipt> receipt() {
    return receipt;
  }

  @Override
  public Stager stager(long batch) {
    return new FileStager(layout, folder.location(), attempt, batch);
  }

  @Override
  public void commit(Receipt next, List<String> staged) throws IOException {
    mayHaveCommitted = true;
    List<Commit.Move> moves = new ArrayList<>();
    for (String shard : staged) {
      moves.addAll(FileStager.moves(shard));
    }
    folder.commit(found, new Commit(next, moves));
  }

  @Override
  public void close() throws IOException {
    if (!mayHaveCommitted) {
      folder.discard(attempt);
    }
  }
}
