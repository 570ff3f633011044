// Your strategy. The files in proto/ explain every field, and `arena games GAME` gives the rules.
// In a general game, read Json::parse(turn["general"]["json"].text) and turn["move_texts"].

#include "choose.hpp"

#include <cstdlib>

#include "engine.hpp"

constexpr int SIMS = 0;  // Try 200: the bot then looks ahead, through `arena engine`.

// In take-that, twists if it can, or else lays the card nearest to the row's last. Otherwise plays at random.
std::int64_t choose(const Json& turn, const Json& catalogue) {
  if (SIMS > 0 && !turn.find("general")) {
    return ask(turn, R"({"ask": "search", "sims": )" + std::to_string(SIMS) + "}")["move"].number;
  }
  const auto& legal = turn["legal_moves"].items;
  std::int64_t best = legal[turn["seed"].number % legal.size()].number;
  if (const Json* view = turn.find("take_that"); view && !(*view)["row"].items.empty()) {
    const std::int64_t last = (*view)["row"].items.back().number;
    std::int64_t nearest = INT64_MAX;
    for (const Json& choice : legal) {
      const Json& move = catalogue["moves"][choice.number];
      if (move["kind"].text == "twist") return choice.number;
      if (move["kind"].text != "lay") continue;
      if (const std::int64_t gap = std::abs(move["card"].number - last); gap < nearest) {
        best = choice.number;
        nearest = gap;
      }
    }
  }
  return best;
}
