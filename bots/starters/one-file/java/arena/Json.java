package arena;

import java.math.BigDecimal;
import java.nio.CharBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.stream.Collectors;

/** As much JSON as the arena's messages need. */
public final class Json {
  private final Object value;

  private Json(Object value) {
    this.value = value;
  }

  public boolean has(String key) {
    return ((Map<?, ?>) value).containsKey(key);
  }

  public Json get(String key) {
    if (!has(key)) throw new NoSuchElementException("there is no key \"" + key + "\"");
    return (Json) ((Map<?, ?>) value).get(key);
  }

  public Json get(int index) {
    return items().get(index);
  }

  @SuppressWarnings("unchecked")
  public List<Json> items() {
    return (List<Json>) value;
  }

  public List<Integer> numbers() {
    return items().stream().map(Json::number).toList();
  }

  public int number() {
    return Math.toIntExact(longNumber());
  }

  public long longNumber() {
    return ((Number) value).longValue();
  }

  public double real() {
    return ((Number) value).doubleValue();
  }

  public boolean isNull() {
    return value == null;
  }

  public boolean isTrue() {
    return (Boolean) value;
  }

  public String text() {
    return (String) value;
  }

  @Override
  public String toString() {
    return String.valueOf(value);
  }

  static Json parse(String text) {
    return read(CharBuffer.wrap(text));
  }

  /** The referee writes no space outside of text. */
  private static Json read(CharBuffer in) {
    if (skip(in, '"')) return new Json(readText(in));
    if (skip(in, '[')) {
      List<Json> items = new ArrayList<>();
      for (; !skip(in, ']'); skip(in, ',')) items.add(read(in));
      return new Json(items);
    }
    if (skip(in, '{')) {
      Map<String, Json> fields = new LinkedHashMap<>();
      for (; !skip(in, '}'); skip(in, ',')) {
        String key = read(in).text();
        skip(in, ':');
        fields.put(key, read(in));
      }
      return new Json(fields);
    }
    StringBuilder letters = new StringBuilder();
    while (",]}".indexOf(in.charAt(0)) < 0) letters.append(in.get());
    String word = letters.toString();
    if (word.equals("null")) return new Json(null);
    return new Json(Character.isLetter(word.charAt(0)) ? word.equals("true") : new BigDecimal(word));
  }

  static String write(Object value) {
    if (value instanceof Json json) return write(json.value);
    if (value instanceof List<?> items) return items.stream().map(Json::write).collect(Collectors.joining(",", "[", "]"));
    if (value instanceof Map<?, ?> fields) {
      return fields.entrySet().stream()
          .map(field -> write(field.getKey()) + ":" + write(field.getValue()))
          .collect(Collectors.joining(",", "{", "}"));
    }
    if (!(value instanceof String text)) return String.valueOf(value);
    StringBuilder quoted = new StringBuilder("\"");
    for (char letter : text.toCharArray()) {
      boolean isPlain = letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
      quoted.append(isPlain ? String.valueOf(letter) : String.format("\\u%04x", (int) letter));
    }
    return quoted + "\"";
  }

  private static boolean skip(CharBuffer in, char wanted) {
    return in.charAt(0) == wanted && in.get() == wanted;
  }

  private static String readText(CharBuffer in) {
    StringBuilder text = new StringBuilder();
    while (!skip(in, '"')) {
      if (!skip(in, '\\')) {
        text.append(in.get());
      } else if (skip(in, 'u')) {
        text.append((char) Integer.parseInt(in, 0, 4, 16));
        in.position(in.position() + 4);
      } else {
        text.append("\b\f\n\r\t\"\\/".charAt("bfnrt\"\\/".indexOf(in.get())));
      }
    }
    return text.toString();
  }
}
