// Your strategy. The files in proto/ explain every field, and `arena games GAME` gives the rules.

#include "choose.hpp"

#include <cstdlib>

// In take-that, twists if it can, or else lays the card nearest to the row's last. Otherwise plays at random.
std::int64_t choose(const Json& turn, const Json& catalogue) {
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
