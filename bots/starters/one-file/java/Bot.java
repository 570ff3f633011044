import arena.*;
import java.util.*;

// A Turn has game, seat, seed, legal (the moves to choose from) and view (all that your seat knows).
// A Move has text, kind, card, value, position and seat; a number that it lacks is -1.
// To see a view: System.out.println(turn.view());
public class Bot {
  static final int SIMS = 0; // Try 200: the bot then looks ahead, through `arena engine`.

  // In take-that, twists if it can, or else lays the card nearest to the row's last. Otherwise plays at random.
  static Move choose(Turn turn) {
    if (SIMS > 0 && !turn.isGeneral()) {
      return turn.move(Engine.ask(turn, Map.of("ask", "search", "sims", SIMS)).get("move").number());
    }
    Move best = turn.legal().get((int) (turn.seed() % turn.legal().size()));
    if (!turn.game().equals("take-that")) return best;
    List<Integer> row = turn.view().get("row").numbers();
    int nearest = 1000;
    for (Move move : turn.legal()) {
      if (move.kind().equals("twist")) return move;
      if (!move.kind().equals("lay") || row.isEmpty()) continue;
      int gap = Math.abs(move.card() - row.get(row.size() - 1));
      if (gap < nearest) {
        best = move;
        nearest = gap;
      }
    }
    return best;
  }

  public static void main(String[] arguments) {
    Arena.run(Bot::choose);
  }
}
