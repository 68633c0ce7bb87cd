package dev.outfall.cli;

import dev.outfall.engine.fault.Failure;
import java.util.Comparator;
import java.util.List;

/** What a script learns from a command. The numbers never change. */
enum ExitStatus {
  DONE(0),
  AT_FAULT(1),
  WRONG_USAGE(2),
  OUTAGE(3),
  ALREADY_RUNNING(4),
  BUG(70);

  final int code;

  ExitStatus(int code) {
    this.code = code;
  }

  /** Returns the status for the gravest of these failures. */
  static ExitStatus of(List<Failure> failures) {
    return failures.stream()
        .map(Failure::kind)
        .max(Comparator.naturalOrder())
        .map(
            kind ->
                switch (kind) {
                  case OUTAGE -> OUTAGE;
                  case REFUSAL -> AT_FAULT;
                  case BUG -> BUG;
                })
        .orElse(DONE);
  }
}
