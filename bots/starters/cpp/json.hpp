// As much JSON as the arena's messages need.
#pragma once

#include <cctype>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

class Json {
 public:
  char kind = 0;  // its first character: a quote, a bracket, a brace, t, f, n for null, or else it is a number
  std::int64_t number = 0;  // true is 1 and false is 0
  double real = 0;          // the number with its fraction
  std::string text;
  std::vector<Json> items;  // a list's items, or an object's values
  std::vector<std::string> keys;

  // The value of a key, or nullptr if it is absent.
  const Json* find(const std::string& key) const {
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (keys[i] == key) return &items[i];
    }
    return nullptr;
  }

  const Json& operator[](const std::string& key) const {
    if (const Json* value = find(key)) return *value;
    throw std::out_of_range("there is no key \"" + key + "\"");
  }

  const Json& operator[](std::size_t index) const { return items.at(index); }

  static Json parse(const std::string& text) {
    std::istringstream in(text);
    return read(in);
  }

  static std::string quote(const std::string& text) {
    std::string quoted = "\"";
    for (const unsigned char letter : text) {
      char escape[7];
      if (letter >= ' ' && letter != '"' && letter != '\\') {
        quoted += letter;
      } else {
        quoted.append(escape, std::snprintf(escape, sizeof escape, "\\u%04x", letter));
      }
    }
    return quoted + '"';
  }

  friend std::ostream& operator<<(std::ostream& out, const Json& json) {
    if (json.kind == '"') return out << quote(json.text);
    if (json.kind != '[' && json.kind != '{') return out << json.text;
    out << json.kind;
    for (std::size_t i = 0; i < json.items.size(); ++i) {
      out << (i ? ", " : "") << (json.kind == '{' ? quote(json.keys[i]) + ": " : "") << json.items[i];
    }
    return out << (json.kind == '[' ? ']' : '}');
  }

 private:
  static Json read(std::istream& in) {
    Json value;
    const int first = (in >> std::ws).peek();
    value.kind = first;
    if (first == '"') {
      value.text = read_text(in);
    } else if (first == '[' || first == '{') {
      in.get();
      while (!skip(in, first == '[' ? ']' : '}')) {
        if (first == '{') {
          value.keys.push_back(read_text(in));
          skip(in, ':');
        }
        value.items.push_back(read(in));
        skip(in, ',');
      }
    } else {
      for (int next; std::isalnum(next = in.peek()) || next == '-' || next == '+' || next == '.';) value.text += in.get();
      if (value.text.empty()) throw std::runtime_error("this is not JSON");
      value.real = std::isalpha(first) ? first == 't' : std::strtod(value.text.c_str(), nullptr);
      value.number = std::abs(value.real) < 1e15 ? std::int64_t(value.real) : std::strtoll(value.text.c_str(), nullptr, 10);
    }
    return value;
  }

  static bool skip(std::istream& in, char wanted) { return (in >> std::ws).peek() == wanted && in.get(); }

  static std::string read_text(std::istream& in) {
    if (!skip(in, '"')) throw std::runtime_error("this is not JSON");
    std::string text;
    for (char letter; in.get(letter) && letter != '"';) {
      if (letter != '\\' || !in.get(letter)) {
        text += letter;
      } else if (letter == 'u') {
        text += read_letter(in);
      } else {
        const std::size_t place = std::string("bfnrt").find(letter);
        text += place == std::string::npos ? letter : "\b\f\n\r\t"[place];
      }
    }
    return text;
  }

  // What follows a backslash and a u, as UTF-8. A letter beyond FFFF is written as two of them.
  static std::string read_letter(std::istream& in) {
    const auto unit = [&] {
      char digits[5] = {};
      in.read(digits, 4);
      return std::strtol(digits, nullptr, 16);
    };
    long code = unit();
    if (code >> 10 == 0x36 && in.ignore(2)) code = 0x10000 + ((code & 0x3ff) << 10) + (unit() & 0x3ff);
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    std::string bytes(1, char(more ? (0xff80 >> more) | (code >> 6 * more) : code));
    while (more--) bytes += char(0x80 | ((code >> 6 * more) & 0x3f));
    return bytes;
  }
};
