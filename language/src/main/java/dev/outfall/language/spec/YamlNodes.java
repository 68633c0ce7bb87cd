package dev.outfall.language.spec;

import dev.outfall.api.Place;
import dev.outfall.api.model.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.common.Anchor;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.DocumentStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.MappingStartEvent;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;

/** Reads a spec in YAML. An alias shares its anchor's node, and no tag makes an object. */
final class YamlNodes {
  private static final int MOST_ALIASES = 1_000;

  private final String file;
  private final String text;

  /** The parser counts code points. */
  private final int[] offsets;

  private final Iterator<Event> events;
  private final Map<Anchor, Node> anchors = new HashMap<>();
  private int aliases;

  private YamlNodes(String file, String text) {
    this.file = file;
    this.text = text;
    offsets =
        IntStream.rangeClosed(0, text.length())
            .filter(i -> i == text.length() || !Character.isLowSurrogate(text.charAt(i)))
            .toArray();
    events =
        new Parse(
                LoadSettings.builder()
                    .setCodePointLimit(Integer.MAX_VALUE)
                    .setBufferSize(text.length() + 1)
                    .build())
            .parseString(text)
            .iterator();
  }

  static Node read(String file, String text) {
    YamlNodes nodes = new YamlNodes(file, text);
    try {
      return nodes.document();
    } catch (MarkedYamlEngineException e) {
      throw Node.unreadable(
          nodes.place(e.getProblemMark(), e.getProblemMark()),
          "this is not YAML: " + e.getProblem(),
          "indent with spaces, and put quotes around a value that holds ': ' or '${', or starts"
              + " with a sign such as * or `");
    } catch (ReaderException e) {
      throw Node.unreadable(
          nodes.place(e.getPosition(), e.getPosition() + 1),
          "YAML cannot hold this character",
          "write it as an escape, in double quotes");
    }
  }

  private Node document() {
    Node root = null;
    while (events.hasNext()) {
      Event event = events.next();
      if (event instanceof DocumentStartEvent && root != null) {
        throw Node.unreadable(place(event), "a spec is one YAML document", "remove this line");
      } else if (event instanceof NodeEvent start) {
        root = value(start, 0);
      }
    }
    return root == null ? new Node.Nothing(place(0, 0)) : root;
  }

  private Node value(NodeEvent event, int depth) {
    Place place = place(event);
    Node.checkDepth(depth, place);
    if (event instanceof AliasEvent alias) {
      if (++aliases > MOST_ALIASES) {
        throw Node.unreadable(place, "there are more than " + MOST_ALIASES + " aliases", null);
      }
      return Optional.ofNullable(anchors.get(alias.getAlias()))
          .orElseThrow(
              () ->
                  Node.unreadable(
                      place,
                      "no anchor above has this name",
                      "put quotes around a value that starts with *"));
    }
    Node node =
        event instanceof ScalarEvent scalar
            ? scalar(scalar, place)
            : event instanceof MappingStartEvent
                ? fields(place, depth)
                : new Node.Items(children(depth), place);
    event.getAnchor().ifPresent(anchor -> anchors.put(anchor, node));
    return node;
  }

  private static Node scalar(ScalarEvent scalar, Place place) {
    if (scalar.getTag().filter(tag -> !tag.startsWith("tag:yaml.org,2002:")).isPresent()) {
      throw Node.unreadable(
          place, "YAML takes a value that starts with ! for a tag", "put quotes around it");
    }
    return scalar.isPlain() && scalar.getValue().matches("|~|null|Null|NULL")
        ? new Node.Nothing(place)
        : new Node.Scalar(scalar.getValue(), place);
  }

  private List<Node> children(int depth) {
    List<Node> children = new ArrayList<>();
    while (events.next() instanceof NodeEvent child) {
      children.add(value(child, depth + 1));
    }
    return children;
  }

  private Node fields(Place place, int depth) {
    List<Node> children = children(depth);
    List<Node.Field> fields = new ArrayList<>();
    List<Node.Field> merged = new ArrayList<>();
    for (int i = 0; i < children.size(); i += 2) {
      if (!(children.get(i) instanceof Node.Scalar key)) {
        throw Node.unreadable(
            children.get(i).place(), "a key must be text", "put quotes around it");
      } else if (key.value().equals("<<") && children.get(i + 1) instanceof Node.Fields defaults) {
        merged.addAll(defaults.fields());
      } else {
        fields.add(new Node.Field(new Text(key.value(), key.place()), children.get(i + 1)));
      }
    }
    Set<String> taken =
        fields.stream()
            .map(field -> field.name().key())
            .collect(Collectors.toCollection(HashSet::new));
    return new Node.Fields(
        Stream.concat(
                merged.stream().filter(field -> taken.add(field.name().key())), fields.stream())
            .toList(),
        place);
  }

  private Place place(Event event) {
    return place(event.getStartMark(), event.getEndMark());
  }

  private Place place(Optional<Mark> start, Optional<Mark> end) {
    return place(start.map(Mark::getIndex).orElse(0), end.map(Mark::getIndex).orElse(0));
  }

  private Place place(int start, int end) {
    return new Place(
        file,
        text,
        offsets[Math.min(start, offsets.length - 1)],
        offsets[Math.min(end, offsets.length - 1)]);
  }
}
