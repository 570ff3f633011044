package bot;

import arena_protocol.v1.Catalogue;
import arena_protocol.v1.Move;
import arena_protocol.v1.Turn;
import java.util.List;

/** Your strategy. The files in proto/ explain every field, and `arena games GAME` gives the rules. */
final class Strategy {
  /** In take-that, twists if it can, or else lays the card nearest to the row's last. Otherwise plays at random. */
  static int choose(Turn turn, Catalogue catalogue) {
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
