"""Duel: three cards each, and the highest card takes the trick."""

from typing import Final

from arena_engine.games.duel.greedy import choose
from arena_engine.games.duel.rules import NOTATION, DuelView, start

from arena_engine.game import Game
from arena_engine.protocol import Extras

GAME: Final = Game(
    id="duel",
    titles=(),
    designers=("the Card Arena project",),
    seats=range(2, 5),
    rules="Each seat gets 3 of the cards 1 to 15. The highest card takes the trick and leads. Most tricks win.",
    codes="A card's code is its number, and so is the move that plays it.",
    notation=NOTATION,
    start=start,
    extras=Extras(view_type=DuelView, samples=True, greedy=choose),
)
