"""Dealt: shed your hand without ever sorting it."""

from typing import Final

from arena_engine.game import Game
from arena_engine.games.dealt import greedy
from arena_engine.games.dealt.moves import NOTATION
from arena_engine.games.dealt.rules import DealtView, start
from arena_engine.games.dealt.tactics import DealtTactics
from arena_engine.options import Number
from arena_engine.protocol import Extras

__all__ = ["GAME", "DealtView"]

RULES: Final = """\
There are four each of the cards 1 to 12, and two each of `X`, `stop` and `draw`. Every seat gets a hand of 10 (7 with 5
seats), which it may never rearrange, and 2 face-up reserve cards. The rest are the pile.

A combination is one to three cards that are neighbours in the hand, in any order. From weakest to strongest the kinds
are `solo`, `run2` (two consecutive values), `pair`, `run3` and `triple`; within a kind the highest value decides. `X`
is any value from 1 to 12. Runs do not wrap round.

In a trick, each seat still in the round has one turn, clockwise from the leader. It beats the best combination so far,
or plays `stop` (and wins the trick at once), or plays `draw`, or, unless it leads, takes a reserve card into its hand
wherever it likes. A seat that can do none of these loses the round.

The best combination wins the trick; if there is none, the leader does. For each `draw` played, the winner draws 3 cards
and inserts them one by one. Then seats with no hand leave the round. If one seat remains, it loses. If none does, all
who were in the trick lose, except its winner. Otherwise the winner leads, or, if it has left, whichever remaining seat
played the best combination.

A loser pays a token and leads the next round. When a loser cannot pay, the game ends: those who could not pay score 0,
and all the others 1."""

HOUSE_RULINGS: Final = (
    "Two `X` in one combination may stand for different values.",
    "A seat whose only legal moves are `stop` or `draw` has to play one.",
    "When the winner has left, the lead passes down the trick's combinations as far as it must. If no remaining seat"
    " played one, the nearest remaining seat anticlockwise from the winner leads.",
    "After a round with several losers, the last seat leads.",
    "Others see how many cards a seat holds and which cards it plays or takes, but never positions.",
    "Cards that were once face up stay known to every seat.",
)

CODES: Final = """\
A card's code is its number; `X` is 13, `stop` 14 and `draw` 15. A move is `action * 17 + position`, with positions
counted from 0. Views give a move without its position, as a deed: `kind * 100 + value`.

| Move | Action | Deed |
|---|---|---|
| `solo 12 at 3` | value - 1 | 100 + value |
| `run2 6 at 0` (the higher card is 6) | 11 + value | 200 + value |
| `pair 11 at 2` | 23 + value | 300 + value |
| `run3 8 at 4` (the highest card is 8) | 35 + value | 400 + value |
| `triple 7 at 0` | 47 + value | 500 + value |
| `stop at 4` | 60 | 600 |
| `draw at 4` | 61 | 700 |
| `insert at 3` (the card just drawn) | 62 | 800 |
| `take 7 at 3` (a reserve card) | 62 + card | 900 + card |

The greater deed is the stronger combination. An entry of `history` is `seat * 1000 + deed`."""


GAME: Final = Game(
    id="dealt",
    titles=("Krass Kariert", "Dealt!"),
    designers=("Katja Stremmel",),
    seats=range(3, 6),
    rules=RULES,
    house_rulings=HOUSE_RULINGS,
    codes=CODES,
    options=(Number("tokens", 2, "How many tokens each seat starts with.", 2, 3),),
    notation=NOTATION,
    start=start,
    extras=Extras(view_type=DealtView, samples=True, greedy=greedy.choose, tactics=DealtTactics),
    drops_ties=True,
)
