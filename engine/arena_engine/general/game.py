"""A general game as the arena holds it: a description that is plain data, and code that is run only to play."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Final, Self

from arena_engine.chance import Shuffler
from arena_engine.errors import ArenaError
from arena_engine.game import Game, Setup
from arena_engine.general.files import GameFiles
from arena_engine.general.state import GeneralState
from arena_engine.notation import Notation
from arena_engine.options import Option, Switch, Value
from arena_engine.protocol import Extras

MOST_SEATS: Final = 16
_NO_NOTATION: Final = Notation({}, (), 0, lambda move: {})


@dataclass(frozen=True)
class Description:
    """All that tables, lists and pages of rules need. It is stored as JSON, so a new field needs a default."""

    id: str
    rules: str
    seats: Sequence[int]
    usual_players: int
    # Each one's default.
    options: Mapping[str, Any] = field(default_factory=dict)
    # Whether, at a table of four, opposite seats are partners.
    partners: bool = False
    lowest_wins: bool = False
    samples: bool = False
    has_greedy: bool = False
    caveat: str = ""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GeneralGame(Game):
    """Two with the same id and files are equal. A subclass is one source of games."""

    description: Description
    files: GameFiles

    @classmethod
    def of(cls, description: Description, files: GameFiles) -> Self:
        """Runs none of the game's code."""

        def start(players: int, shuffler: Shuffler, options: Mapping[str, Any]) -> GeneralState:
            return game.begin(players, shuffler.seed, options)

        def sides(players: int, options: Mapping[str, Any]) -> tuple[int, ...]:
            return (0, 1, 0, 1) if description.partners and players == 4 else tuple(range(players))

        extras = Extras(
            samples=description.samples,
            greedy=(lambda view, legal, rng: game.greedy(view, legal, rng)) if description.has_greedy else None,
            search=(lambda view, sims, seed: game.search(view, sims, seed)) if description.samples else None,
        )
        game = cls(
            id=description.id,
            titles=(),
            designers=(),
            seats=tuple(description.seats),
            usual_players=description.usual_players,
            rules=description.rules,
            notation=_NO_NOTATION,
            start=start,
            extras=extras,
            options=tuple(_option(name, default) for name, default in description.options.items()),
            sides=sides,
            lowest_wins=description.lowest_wins,
            digest=files.digest(),
            caveat=description.caveat,
            description=description,
            files=files,
        )
        return game

    def setup(self, players: int | None = None, options: Mapping[str, Any] | None = None) -> Setup:
        """Deals once, so that options which the game refuses are found before play."""
        checked = super().setup(players, options)
        setup = self.known_setup(checked.players, checked.options)
        setup.new_game(0)
        return setup

    def known_setup(self, players: int, options: Mapping[str, Any]) -> Setup:
        return Setup(self, players, dict(options), self.sides(players, options), (dict(options),))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GeneralGame) and other.digest == self.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __reduce__(self) -> tuple[Any, ...]:
        """Its files go with it, so a worker needs no copy of its own."""
        return type(self).of, (self.description, self.files)

    # What each source defines.

    def begin(self, players: int, seed: int, options: Mapping[str, Any]) -> GeneralState:
        raise NotImplementedError

    def greedy(self, view: Any, legal: list[int], rng: Any) -> int:
        raise NotImplementedError

    def search(self, view: Any, sims: int, seed: int) -> int:
        raise NotImplementedError

    def move_space(self, setup: Setup) -> int:
        """The number that all moves are below, if each number always means the same move. Otherwise 0."""
        raise NotImplementedError

    def opening(self, setup: Setup, chance: Mapping[str, Any]) -> GeneralState:
        """The first state of a game that has been played. `chance` is its transcript, or its record."""
        raise NotImplementedError

    def reopen(self, setup: Setup, transcript: Mapping[str, Any]) -> tuple[GeneralState, list[int]]:
        """That first state, and the moves that were made from it."""
        raise NotImplementedError

    def record_keys(self, setup: Setup, transcript: Mapping[str, Any]) -> dict[str, Any]:
        """What a record says of the game's code, its chance and its moves."""
        raise NotImplementedError


def _option(name: str, default: Any) -> Option:
    return (Switch if isinstance(default, bool) else Value)(name, default, "")


def wanted_key(record: Mapping[str, Any], key: str, kind: type, words: str) -> Any:
    if not isinstance(record.get(key), kind):
        raise ArenaError(f'The record needs "{key}": {words}.')
    return record[key]
