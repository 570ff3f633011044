// The kit for a bot in one C++ file: `run` speaks the JSON lines, and calls your function for each turn.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <map>
#include <sstream>

#include "json.hpp"

struct Move {
  int number;
  std::string text, kind;
  int card, value, position, seat;  // -1 if the move names none
};

struct Turn {
  std::string game;
  int seat;
  std::int64_t seed, time_left_ms;
  std::vector<Move> legal;
  const Json& view;
  const Json& cards;    // the name of each card code
  const Json& message;  // the whole turn, as the referee sent it
};

inline std::ostream& operator<<(std::ostream& out, const Json& json) {
  if (json.kind == '"') return out << Json::quote(json.text);
  if (json.kind != '[' && json.kind != '{') return out << json.number;
  out << json.kind;
  for (std::size_t i = 0; i < json.items.size(); ++i) {
    out << (i ? ", " : "") << (json.kind == '{' ? Json::quote(json.keys[i]) + ": " : "") << json.items[i];
  }
  return out << (json.kind == '[' ? ']' : '}');
}

inline Turn read_turn(const Json& turn, const Json& catalogue) {
  std::vector<Move> legal;
  for (const Json& number : turn["legal_moves"].items) {
    const Json& move = catalogue["moves"][number.number];
    const auto field = [&](const char* key) { return move.find(key) ? int(move[key].number) : -1; };
    legal.push_back({int(number.number), move["text"].text, move["kind"].text, field("card"), field("value"),
                     field("position"), field("seat")});
  }
  std::string view = turn["game"].text;
  std::replace(view.begin(), view.end(), '-', '_');
  return {turn["game"].text, int(turn["seat"].number), turn["seed"].number, turn["time_left_ms"].number,
          legal, turn[view], catalogue["cards"], turn};
}

// An exception in `choose` costs that match alone.
template <class Choose>
void run(Choose choose) {
  // Answers get standard output to themselves, and whatever the bot prints goes to its log.
  std::FILE* const answers = fdopen(dup(1), "w");
  dup2(2, 1);
  const auto send = [&](const std::string& line) {
    std::cout.flush();
    std::fflush(stdout);
    std::fprintf(answers, "%s\n", line.c_str());
    std::fflush(answers);
  };
  send(R"({"hello":{"protocol_version":1,"batch_size":256}})");
  std::map<std::string, Json> catalogues;
  for (std::string line; std::getline(std::cin, line);) {
    std::istringstream in(line);
    const Json response = Json::read(in);
    if (const Json* welcome = response.find("welcome")) {
      for (const Json& catalogue : (*welcome)["catalogues"].items) catalogues[catalogue["game"].text] = catalogue;
    }
    for (const Json& turn : response["turns"].items) {
      std::string answer;
      try {
        answer = "\"move\":" + std::to_string(choose(read_turn(turn, catalogues.at(turn["game"].text))).number);
      } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        answer = "\"error\":" + Json::quote(error.what());
      }
      send("{\"answers\":[{\"turn_id\":" + std::to_string(turn["id"].number) + "," + answer + "}]}");
    }
  }
}
