"""Tightrope: keep your blue and red sticks in balance."""

from typing import Final

from arena_engine.game import Game
from arena_engine.games.tightrope import greedy
from arena_engine.games.tightrope.rules import NOTATION, TightropeView, start
from arena_engine.games.tightrope.tactics import TightropeTactics
from arena_engine.options import Switch
from arena_engine.protocol import Extras

__all__ = ["GAME", "TightropeView"]

RULES: Final = """\
There is a round for each seat, and each seat opens one, starting with seat 0. In a round every seat gets 9 of the
number cards 1 to 50 and plays 9 tricks.

Before a trick, score cards (1 to 9, `blue0` and `red0`) are turned up until a number shows: the stake. One zero on
the way means that its colour is not paid in this trick. Both zeros together change nothing.

Going clockwise from the leader, each seat plays any card. The highest takes the stake in blue sticks and leads next.
The lowest takes the stake in red sticks. A seat's blue and red sticks cancel one for one.

The sticks that a seat has left are its score for the round. A seat with none also strikes out its worst earlier round.
The lowest total wins."""

HOUSE_RULINGS: Final = (
    "The supply of sticks has no end.",
    "Striking out is automatic, and each round ended with no sticks strikes out one more score that still stands.",
    "Cards that were once face up stay known to every seat.",
)

CODES: Final = """\
A card's code is its number; `blue0` is 51 and `red0` is 52.

| Move | Number |
|---|---|
| `play 28` | the card: 28 |

An entry of `history` is `seat * 1000 + card`. With `simultaneous`, a trick joins it when the cards are shown."""


GAME: Final = Game(
    id="tightrope",
    titles=("Drahtseilakt", "Relationship Tightrope"),
    designers=("Reiner Knizia",),
    seats=range(3, 6),
    rules=RULES,
    house_rulings=HOUSE_RULINGS,
    codes=CODES,
    options=(
        Switch("tactical", False, "Use only the cards 1 to 9 times the number of seats, so that all are dealt."),
        Switch("simultaneous", False, "Keep the cards of a trick hidden until every seat has played."),
    ),
    notation=NOTATION,
    start=start,
    extras=Extras(view_type=TightropeView, samples=True, greedy=greedy.choose, tactics=TightropeTactics),
    lowest_wins=True,
)
