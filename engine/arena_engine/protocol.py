"""What a game must offer, and the extras that it may bring. Plain Python can meet this: no base class is needed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from arena_engine.search import Policy
from arena_engine.state import View
from arena_engine.tactics import Tactics


@runtime_checkable
class GameState(Protocol):
    """A game in progress. Seats count from 0, and a move is a whole number from 0."""

    def seat(self) -> int:
        """The seat to move, or -1 when the game is over."""

    def is_over(self) -> bool: ...

    def legal_moves(self) -> list[int]:
        """Each move once, in a new list. It is empty only when the game is over."""

    def apply(self, move: int) -> None:
        """Makes a move. An illegal one raises `IllegalMove` and changes nothing."""

    def move_name(self, move: int) -> str:
        """The move as text, which no other legal move shares."""

    def view(self, seat: int) -> object:
        """All that the seat may know, as a value that can be compared and printed, and that later moves leave alone."""

    def clone(self) -> "GameState":
        """An independent copy, which will have the same luck."""

    def scores(self) -> list[int]: ...

    def ranks(self) -> list[int]:
        """For each seat, 1 plus the number of seats that did strictly better."""


@dataclass(frozen=True, kw_only=True)
class Extras:
    """What a game may bring. A caller looks here for what it needs, and never at the game's id."""

    # The class of its views, if they have typed fields. The view's message, the training observation and the page of
    # the manual are made from those fields, and a drawing is registered for the class.
    view_type: type[View] | None = None
    samples: bool = False  # Whether its views have `sample`, without which `search` cannot play.
    greedy: Policy | None = None
    tactics: Callable[[], Tactics] = Tactics  # For `search`. The default simulates at random.


@runtime_checkable
class GameRules(Protocol):
    """One game, such as take-that."""

    @property
    def id(self) -> str: ...

    @property
    def seats(self) -> range:
        """The numbers of players that it is for."""

    @property
    def rules(self) -> str:
        """For people, in Markdown."""

    @property
    def extras(self) -> Extras: ...

    def new_game(self, players: int, seed: int, options: Mapping[str, Any]) -> GameState:
        """All of the game's chance comes from `seed`, so the same seed and moves give the same game."""
