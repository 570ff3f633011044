#include "arena.hpp"

// A Turn has game, seat, seed, legal (the moves to choose from) and view (all that your seat knows).
// A Move has text, kind, card, value, position and seat; a number that it lacks is -1.
// To see a view: std::cout << turn.view << '\n';

constexpr int SIMS = 0;  // Try 200: the bot then looks ahead, through `arena engine`.

// In take-that, twists if it can, or else lays the card nearest to the row's last. Otherwise plays at random.
Move choose(const Turn& turn) {
  if (SIMS > 0 && !turn.is_general) {
    return turn.move(ask(turn, R"({"ask": "search", "sims": )" + std::to_string(SIMS) + "}")["move"].number);
  }
  Move best = turn.legal[turn.seed % turn.legal.size()];
  if (turn.game != "take-that" || turn.view["row"].items.empty()) return best;
  const int last = turn.view["row"].items.back().number;
  int nearest = 1000;
  for (const Move& move : turn.legal) {
    if (move.kind == "twist") return move;
    if (move.kind == "lay" && std::abs(move.card - last) < nearest) {
      best = move;
      nearest = std::abs(move.card - last);
    }
  }
  return best;
}

int main() { run(choose); }
