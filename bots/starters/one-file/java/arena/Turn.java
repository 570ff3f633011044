package arena;

import java.util.List;

/** `cards` has the name of each card code, and `message` is the whole turn, as the referee sent it. */
public record Turn(
    String game, int seat, long seed, long timeLeftMs, List<Move> legal, Json view, Json cards, Json message) {}
