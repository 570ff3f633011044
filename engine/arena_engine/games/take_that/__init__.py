"""Take That: stay within ten of the last card, twist a mirror image away, or take the row."""

from typing import Final

from arena_engine.game import Game
from arena_engine.games.take_that import greedy
from arena_engine.games.take_that.moves import NOTATION
from arena_engine.games.take_that.rules import TakeThatView, start
from arena_engine.games.take_that.tactics import TakeThatTactics
from arena_engine.options import Number, Switch
from arena_engine.protocol import Extras

__all__ = ["GAME", "TakeThatView"]

RULES: Final = """\
The 79 cards run from 12 to 98, leaving out the multiples of 10. Those with two equal digits are toads. Every seat gets
9 cards (8 with 4 seats), and the rest are the pile. The seats build one row together. On its turn a seat does one of:

- `lay` a card at the end of the row, at most 10 away from the card there. An empty row takes any card.
- `twist` a card whose mirror image (94 for 49) lies anywhere in the row. The two leave play and score 2 points.
- `take` the whole row, losing 5 points for each toad and 1 for each other card, and then lay a card to start a new one.

After laying or twisting, the seat draws a card while the pile lasts, and the turn passes clockwise. Once the pile is
gone, the next move that empties the row ends the round. Cards in hand count nothing. The highest total wins."""

HOUSE_RULINGS: Final = (
    "Seat 0 opens the first round, seat 1 the second, and so on clockwise.",
    "A game may be a single round.",
    "Nobody sees an `expert` penalty card, or what it costs, until the round ends. An empty pile gives none.",
    "Cards that were once face up stay known to every seat.",
)

CODES: Final = """\
A card's code is its number.

| Move | Number |
|---|---|
| `take` | 0 |
| `lay 34` | the card: 34 |
| `twist 94` | 100 + the card from the hand: 194 |

An entry of `history` is `seat * 1000 + move`."""


GAME: Final = Game(
    id="take-that",
    titles=("Take That",),
    designers=("Andreas Spies", "Reinhard Staupe"),
    seats=range(2, 5),
    rules=RULES,
    house_rulings=HOUSE_RULINGS,
    codes=CODES,
    options=(
        Switch("expert", False, "A seat that takes a row of one card also takes the pile's top card as a penalty."),
        Number("rounds", 2, "How many rounds are played.", 1, 20),
    ),
    notation=NOTATION,
    start=start,
    extras=Extras(view_type=TakeThatView, samples=True, greedy=greedy.choose, tactics=TakeThatTactics),
)
