"""Your strategy. `print(turn.view)` shows what a seat knows, and the game's rules explain each field."""

from arena_bots import Move, Turn, run
from arena_bots.house import search
from arena_engine.games import GAMES
from arena_engine.games.take_that import TakeThatView

SIMS = 0  # Try 200: the bot then looks ahead, in any of the five games.


def choose(turn: Turn) -> Move:
    """In take-that, twists if it can, or else lays the card nearest to the row's last. Otherwise plays at random."""
    view = turn.view
    if SIMS > 0 and turn.game in GAMES:
        return search(turn, SIMS)
    if isinstance(view, TakeThatView) and view.row:
        gaps = {}
        for move in turn.legal:
            if move.kind == "twist":
                return move
            if move.kind == "lay" and move.card is not None:
                gaps[move] = abs(move.card - view.row[-1])
        if gaps:
            return min(gaps, key=lambda move: gaps[move])
    return turn.rng.choice(turn.legal)


if __name__ == "__main__":
    run(choose)
