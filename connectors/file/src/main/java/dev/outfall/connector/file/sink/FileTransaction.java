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
  private final Publication publication;
  private final FlowFolder folder;
  private final Optional<Receipt> receipt;
  private final Attempt attempt;
  private boolean mayHaveCommitted;

  FileTransaction(Layout layout, Publication publication, FlowFolder folder) throws IOException {
    this.layout = layout;
    this.publication = publication;
    this.folder = folder;
    Optional<Journal.Entry<Commit>> latest = folder.recover();
    publication.prepare(folder);
    receipt = latest.map(entry -> entry.content().receipt());
    attempt = folder.newAttempt(latest.map(Journal.Entry::number).orElse(0L) + 1);
  }

  @Override
  public Optional<Receipt> receipt() {
    return receipt;
  }

  @Override
  public Stager stager(long batch) {
    return new FileStager(layout, attempt);
  }

  @Override
  public void commit(Receipt next, List<String> staged) throws IOException {
    List<StagedFile> files = new ArrayList<>();
    for (String shard : staged) {
      files.addAll(FileStager.files(shard));
    }
    Commit commit = new Commit(next, publication.arrange(attempt, files));
    mayHaveCommitted = true;
    folder.commit(attempt.record() - 1, commit);
    publication.tidy();
  }

  @Override
  public void close() throws IOException {
    if (!mayHaveCommitted) {
      folder.discard(attempt);
    }
  }
}
