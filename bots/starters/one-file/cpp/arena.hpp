// The kit for a bot in one C++ file: `run` speaks the JSON lines, and calls your function for each turn.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <map>
#include <memory>

#include "engine.hpp"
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
  bool is_general;      // whether the game is not one of the five: a move then has only a text and a kind
  std::shared_ptr<const Json> general_view;

  // The legal move with this number.
  Move move(int number) const {
    for (const Move& each : legal) {
      if (each.number == number) return each;
    }
    throw std::out_of_range(std::to_string(number) + " is not a legal move");
  }
};

inline Json ask(const Turn& turn, const std::string& request) { return ask(turn.message, request); }

inline Turn read_turn(const Json& turn, const Json& catalogue) {
  const Json* general = turn.find("general");
  std::vector<Move> legal;
  for (const Json& number : turn["legal_moves"].items) {
    if (general) {
      const std::string& text = turn["move_texts"][legal.size()].text;
      legal.push_back({int(number.number), text, text.substr(0, text.find(' ')), -1, -1, -1, -1});
      continue;
    }
    const Json& move = catalogue["moves"][number.number];
    const auto field = [&](const char* key) { return move.find(key) ? int(move[key].number) : -1; };
    legal.push_back({int(number.number), move["text"].text, move["kind"].text, field("card"), field("value"),
                     field("position"), field("seat")});
  }
  std::string name = turn["game"].text;
  std::replace(name.begin(), name.end(), '-', '_');
  const auto view = general ? std::make_shared<const Json>(Json::parse((*general)["json"].text)) : nullptr;
  return {turn["game"].text, int(turn["seat"].number), turn["seed"].number, turn["time_left_ms"].number, legal,
          view ? *view : turn[name], view ? catalogue : catalogue["cards"], turn, bool(view), view};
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
  send(R"({"hello":{"protocol_version":1,"batch_size":256,"any_game":true}})");
  std::map<std::string, Json> catalogues;
  for (std::string line; std::getline(std::cin, line);) {
    const Json response = Json::parse(line);
    if (const Json* welcome = response.find("welcome")) {
      for (const Json& catalogue : (*welcome)["catalogues"].items) catalogues[catalogue["game"].text] = catalogue;
    }
    for (const Json& turn : response["turns"].items) {
      std::string answer;
      try {
        answer = "\"move\":" + std::to_string(choose(read_turn(turn, catalogues[turn["game"].text])).number);
      } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        answer = "\"error\":" + Json::quote(error.what());
      }
      send("{\"answers\":[{\"turn_id\":" + std::to_string(turn["id"].number) + "," + answer + "}]}");
    }
  }
}
