"""What goes to a worker and what comes back: a block of whole deals, and its matches."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from arena_engine import Setup
from arena_tournaments.entrants import Entrant
from arena_tournaments.faults import Failure, Fault
from arena_tournaments.keys import Key
from arena_tournaments.sandbox import Sandbox


@dataclass(frozen=True)
class TimeLimits:
    """In seconds."""

    move_time: float = 1.0
    bank: float = 5.0
    start_time: float = 30.0


class Deal(NamedTuple):
    """One shuffle of the cards, played in every rotation of `seats`, which holds entrants' ids."""

    number: int
    seats: tuple[int, ...]

    def rotated(self, rotation: int) -> tuple[int, ...]:
        return self.seats[rotation:] + self.seats[:rotation]

    def copies(self, rotation: int) -> Iterator[tuple[int, int]]:
        """For each seat, its entrant and how many earlier seats that entrant has too."""
        seats = self.rotated(rotation)
        return ((entrant, seats[:seat].count(entrant)) for seat, entrant in enumerate(seats))


@dataclass(frozen=True)
class Block:
    # Blocks of one run share bot processes. A run gives out each deal once per attempt.
    run: str
    event: int
    key: Key
    setup: Setup
    entrants: Mapping[int, Entrant]
    deals: list[Deal]
    limits: TimeLimits
    sandbox: Sandbox | None = None
    attempt: int = 0
    # Entrants that forfeit, each with the failure that suspended it, and those that get one more chance.
    suspended: Mapping[int, Failure] = field(default_factory=dict)
    on_probation: frozenset[int] = frozenset()


class PlayedMatch(NamedTuple):
    deal: int
    rotation: int
    seats: tuple[int, ...]
    scores: list[int]
    ranks: list[int]
    faults: list[Fault]
    # The shuffles and moves, as `replays.pack` gives them.
    replay: bytes


@dataclass
class Effort:
    """The time charged to one entrant, and the moves that it was for."""

    seconds: float = 0.0
    moves: int = 0
    longest_start: float = 0.0


@dataclass
class BlockResult:
    node: str
    # Whole deals only, in schedule order.
    matches: list[PlayedMatch] = field(default_factory=list)
    # Deals that a bug of ours spoiled, each with its traceback.
    spoiled: dict[int, str] = field(default_factory=dict)
    effort: dict[int, Effort] = field(default_factory=dict)
    output: dict[int, str] = field(default_factory=dict)
    suspended: dict[int, Failure] = field(default_factory=dict)
    # The games that each program named in its hello; none means all.
    claims: dict[int, tuple[str, ...]] = field(default_factory=dict)
    # How many times a player was given the turns that waited for it.
    batches: int = 0
    play_seconds: float = 0.0
    start_seconds: float = 0.0
