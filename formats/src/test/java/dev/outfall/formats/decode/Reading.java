package dev.outfall.formats.decode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.outfall.api.RefusedException;
import dev.outfall.api.source.BadRowException;
import dev.outfall.api.source.SplitReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.types.StructType;

/** All that came of reading one input. */
record Reading(List<RecordedRow> recorded, List<BadRowException> bad, List<String> warnings) {
  static Reading of(Format format, Columns columns, Input input) {
    InputReader reader = format::open;
    return of(reader, columns, input);
  }

  static Reading of(InputReader format, Columns columns, Input input) {
    Reading reading = new Reading(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    try (SplitReader reader = format.open(input, columns, reading.warnings::add)) {
      while (true) {
        RecordedRow row = new RecordedRow(columns.schema().size());
        try {
          if (!reader.next(row)) {
            return reading;
          }
          reading.recorded.add(row);
        } catch (BadRowException e) {
          reading.bad.add(e);
        }
      }
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  static Reading of(Format format, String declared, String text) {
    return of(format, columns(declared, Columns.Basis.DECLARED), input(text));
  }

  static Columns columns(String ddl, Columns.Basis basis) {
    return new Columns(StructType.fromDDL(ddl), basis);
  }

  static Input input(String text) {
    return new Input("in", new ByteArrayInputStream(text.getBytes(UTF_8)));
  }

  static String infer(Format format, String text) throws IOException {
    Sample sample = new Sample();
    format.sample(input(text), 1000, sample);
    return sample.columns().toDDL();
  }

  /** Returns the message and the hint of the refusal that an action ends in. */
  static String refusal(org.assertj.core.api.ThrowableAssert.ThrowingCallable action) {
    RefusedException e = catchThrowableOfType(RefusedException.class, action);
    assertThat(e).as("a refusal").isNotNull();
    return e.getMessage() + "; " + e.hint().orElse("");
  }

  List<String> rows() {
    return recorded.stream().map(RecordedRow::toString).toList();
  }

  /** Returns each bad row as "position | reason | record". */
  List<String> badRows() {
    return bad.stream().map(e -> e.position() + " | " + e.reason() + " | " + e.record()).toList();
  }
}
