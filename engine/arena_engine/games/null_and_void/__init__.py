"""Null and Void: tricks go on your piles, and only the top cards count."""

from collections.abc import Mapping
from typing import Any, Final

from arena_engine.errors import ArenaError
from arena_engine.game import Game
from arena_engine.games.null_and_void import greedy
from arena_engine.games.null_and_void.rules import NOTATION, NullAndVoidView, start
from arena_engine.games.null_and_void.tactics import NullAndVoidTactics
from arena_engine.options import Number, Switch
from arena_engine.protocol import Extras

__all__ = ["GAME", "NullAndVoidView"]

RULES: Final = """\
The 65 cards come in blue, green, purple, red and yellow (`b g p r y`), each colour with the values 0 to 11 and a second
0. There are as many rounds as seats. In a round each seat builds a face-up pile of every colour, and a new card always
goes on top.

Every seat gets 13 cards and starts its piles by placing 3 of them (with 6 seats: 10 and 2). The rest are played in
tricks. Any card may be played. The highest value wins, and of equal values the earliest. The winner puts the trick on
its piles, its own card first and then the others clockwise, and leads next.

When the hands are empty, each seat scores the top cards of its piles. Whoever scored least leads the next round. The
highest total wins."""

HOUSE_RULINGS: Final = (
    "Placed cards stay hidden until every seat has placed. Then all are shown.",
    "If several seats scored least, the first of them clockwise from the round's first leader leads next; that leader"
    " itself comes last.",
    "`target` cannot be used with `teams`, and a game with a target stops after 100 rounds at the latest.",
    "Cards that were once face up stay known to every seat.",
)

CODES: Final = """\
A card's code is `colour * 12 + value`, with the colours `b g p r y` numbered 0 to 4. So `y9` is 57.

| Move | Number |
|---|---|
| `play y9` | the card: 57 |
| `place y9` | 60 + the card: 117 |

An entry of `history` is `seat * 1000 + move`. The `place` moves join it when they are shown."""


def sides(players: int, options: Mapping[str, Any]) -> tuple[int, ...]:
    if not options["teams"]:
        return tuple(range(players))
    if players % 2:
        raise ArenaError(f"null-and-void with teams is for 4 or 6 players, not {players}.")
    if options["target"]:
        raise ArenaError("null-and-void takes the option teams or the option target, not both.")
    return tuple([seat % 2 for seat in range(players)])


GAME: Final = Game(
    id="null-and-void",
    titles=("Null & Nichtig",),
    designers=("Reiner Stockhausen",),
    seats=range(3, 7),
    rules=RULES,
    house_rulings=HOUSE_RULINGS,
    codes=CODES,
    options=(
        Switch("teams", False, "Even seats play against odd seats, and each scores its team's total. For 4 or 6."),
        Number("target", 0, "Play until a round ends with some total above this. 0 turns it off.", 0, 1000),
    ),
    notation=NOTATION,
    start=start,
    extras=Extras(view_type=NullAndVoidView, samples=True, greedy=greedy.choose, tactics=NullAndVoidTactics),
    sides=sides,
)
