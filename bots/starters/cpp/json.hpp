// As much JSON as the arena's messages need: objects, lists, text, whole numbers, true and false.
#pragma once

#include <cctype>
#include <cstdint>
#include <istream>
#include <stdexcept>
#include <string>
#include <vector>

class Json {
 public:
  char kind = 0;  // its first character: a quote, a bracket, a brace, or else it is a number
  std::int64_t number = 0;  // true is 1 and false is 0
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
    } else if (std::isalpha(first)) {
      value.number = first == 't';
      while (std::isalpha(in.peek())) in.get();
    } else if (!(in >> value.number)) {
      throw std::runtime_error("this is not JSON");
    }
    return value;
  }

  static std::string quote(const std::string& text) {
    std::string quoted = "\"";
    for (const unsigned char letter : text) {
      if (letter == '"' || letter == '\\') quoted += '\\';
      quoted += letter < ' ' ? ' ' : letter;
    }
    return quoted + '"';
  }

 private:
  static bool skip(std::istream& in, char wanted) { return (in >> std::ws).peek() == wanted && in.get(); }

  // Only a fault's message can hold letters outside ASCII; they stay as \uXXXX.
  static std::string read_text(std::istream& in) {
    if (!skip(in, '"')) throw std::runtime_error("this is not JSON");
    std::string text;
    for (char letter; in.get(letter) && letter != '"'; text += letter) {
      if (letter != '\\' || !in.get(letter)) continue;
      if (letter == 'n') {
        letter = '\n';
      } else if (std::isalpha(letter)) {
        text += '\\';
      }
    }
    return text;
  }
};
