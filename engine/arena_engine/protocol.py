"""What a game in plain Python must offer, and the extras that any game may bring."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, ClassVar, Protocol

from arena_engine.search import Policy
from arena_engine.state import View
from arena_engine.tactics import Tactics


class PlainGame(Protocol):
    """The class in a game's file. One object is one game in progress, and `copy.deepcopy` copies it."""

    seats: ClassVar[int | Sequence[int]]  # The numbers of players that it is for.
    to_move: int | None  # The seat to move, from 0; None when the game is over.

    def __init__(self, players: int, chance: Random) -> None:
        """All of the game's luck comes from `chance`. Further arguments, with defaults, are its options."""

    def legal_moves(self) -> Iterable[Any]:
        """Numbers, texts or tuples of those."""

    def apply(self, move: Any) -> None:
        """Makes one of the legal moves."""

    def view(self, seat: int) -> dict[str, Any]:
        """All that the seat may know, as JSON could hold it."""

    def scores(self) -> Sequence[float]:
        """By seat, once the game is over."""


@dataclass(frozen=True, kw_only=True)
class Extras:
    """What a game may bring. A caller looks here for what it needs, and never at the game's id."""

    # The class of its views, if they have typed fields. The view's message, the training observation and the page of
    # the manual are made from those fields, and a drawing is registered for the class.
    view_type: type[View] | None = None
    samples: bool = False  # Whether its views have `sample`, without which `search` cannot play.
    greedy: Policy | None = None
    tactics: Callable[[], Tactics] = Tactics  # For `search`. The default simulates at random.
    # In place of the compiled search: given a view, a budget of simulations and a seed, it returns a move.
    search: Callable[[Any, int, int], int] | None = None
