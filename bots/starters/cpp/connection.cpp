// The connection to the referee: a JSON message per line, in on stdin and out on stdout.
// Your strategy goes in choose.cpp. Print your own notes to std::cerr.

#include <iostream>
#include <map>

#include "choose.hpp"

// Reports an exception in choose as an error, which costs that match alone.
static std::string answer(const Json& turn, const Json& catalogue) {
  const std::string start = "{\"turn_id\":" + std::to_string(turn["id"].number);
  try {
    return start + ",\"move\":" + std::to_string(choose(turn, catalogue)) + "}";
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return start + ",\"error\":" + Json::quote(error.what()) + "}";
  }
}

int main() {
  std::ios::sync_with_stdio(false);
  std::cout << R"({"hello":{"protocol_version":1,"batch_size":256,"any_game":true}})" << std::endl;

  std::map<std::string, Json> catalogues;
  for (std::string line; std::getline(std::cin, line);) {
    const Json response = Json::parse(line);
    if (const Json* welcome = response.find("welcome")) {
      for (const Json& catalogue : (*welcome)["catalogues"].items) catalogues[catalogue["game"].text] = catalogue;
    }
    // The clock gains time with each answer, so none waits for the rest of its batch.
    for (const Json& turn : response["turns"].items) {
      const std::string made = answer(turn, catalogues[turn["game"].text]);
      std::cout << "{\"answers\":[" << made << "]}" << std::endl;
    }
  }
}
