package bot;

import arena_protocol.v1.Catalogue;
import arena_protocol.v1.Move;
import arena_protocol.v1.Turn;
import java.util.List;
import java.util.Map;

// Your strategy. The files in proto/ explain every field, and `arena games GAME` gives the rules.
// In a general game the catalogue is empty: read turn.getGeneral().getJson() and turn.getMoveTextsList().
final class Strategy {
  static final int SIMS = 0; // Try 200: the bot then looks ahead, through `arena engine`.

  /** In take-that, twists if it can, or else lays the card nearest to the row's last. Otherwise plays at random. */
  static int choose(Turn turn, Catalogue catalogue) {
    if (SIMS > 0 && !turn.hasGeneral()) {
      return Engine.ask(turn, Map.of("ask", "search", "sims", SIMS)).get("move").getAsInt();
    }
    int best = turn.getLegalMoves((int) (turn.getSeed() % turn.getLegalMovesCount()));
    if (turn.hasTakeThat() && turn.getTakeThat().getRowCount() > 0) {
      List<Integer> row = turn.getTakeThat().getRowList();
      int nearest = Integer.MAX_VALUE;
      for (int number : turn.getLegalMovesList()) {
        Move move = catalogue.getMoves(number);
        if (move.getKind().equals("twist")) {
          return number;
        }
        int gap = Math.abs(move.getCard() - row.get(row.size() - 1));
        if (move.getKind().equals("lay") && gap < nearest) {
          best = number;
          nearest = gap;
        }
      }
    }
    return best;
  }
}
