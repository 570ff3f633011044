package arena;

import java.util.List;

/** `cards` has the name of each card code, and `message` is the whole turn, as the referee sent it. */
public record Turn(
    String game, int seat, long seed, long timeLeftMs, List<Move> legal, Json view, Json cards, Json message) {
  /** Whether the game is not one of the five. A move then has only a text and a kind. */
  public boolean isGeneral() {
    return message.has("general");
  }

  /** The legal move with this number. */
  public Move move(int number) {
    return legal.stream().filter(move -> move.number() == number).findFirst().orElseThrow();
  }
}
