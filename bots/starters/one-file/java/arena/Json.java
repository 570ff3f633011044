package arena;

import java.nio.CharBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;

/** As much JSON as the arena's messages need: objects, lists, text, whole numbers, true and false. */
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
    return (Long) value;
  }

  public boolean isTrue() {
    return (Boolean) value;
  }

  public String text() {
    return (String) value;
  }

  @Override
  public String toString() {
    return value.toString();
  }

  /** The referee writes no space outside of text. */
  static Json read(CharBuffer in) {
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
    return Character.isLetter(word.charAt(0)) ? new Json(word.equals("true")) : new Json(Long.valueOf(word));
  }

  static String quote(String text) {
    StringBuilder quoted = new StringBuilder("\"");
    text.chars().forEach(letter -> quoted.append(String.format("\\u%04x", letter)));
    return quoted + "\"";
  }

  private static boolean skip(CharBuffer in, char wanted) {
    return in.charAt(0) == wanted && in.get() == wanted;
  }

  /** Only a fault's message can hold letters that are escaped, and they stay so. */
  private static String readText(CharBuffer in) {
    StringBuilder text = new StringBuilder();
    while (!skip(in, '"')) {
      if (skip(in, '\\') && Character.isLetter(in.charAt(0))) text.append('\\');
      text.append(in.get());
    }
    return text.toString();
  }
}
