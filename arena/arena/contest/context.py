"""What the rules need to know of the server that runs the contest."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from arena_engine import Setup
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.settings import TimeLimits
from arena_tournaments.store.database import Database


class Connections(Protocol):
    """The bots that are dialled in, by their full names."""

    def connected(self) -> set[str]: ...

    def ask_to_leave(self, bot: str) -> None:
        """The bot gets no new matches, and is hung up on when its open ones are over."""


class Workload(NamedTuple):
    # What keeps the server from playing, if anything does.
    trouble: str = ""
    # Each node's workers.
    nodes: Mapping[str, int] = {}
    busy_workers: int = 0


@dataclass(frozen=True)
class Contest:
    db: Database
    # The ladder's games and clocks, which are also a tournament's defaults.
    setups: Sequence[Setup]
    limits: TimeLimits
    # The house bot that a name stands for, if any. It is passed in because the house bots load the bots' protocol.
    house_bot: Callable[[str], Entrant | None]
    wants_sandbox: bool
    # Why the wanted sandbox does not work, if it does not. Uploads are then refused.
    sandbox_problem: str | None
    connections: Connections
    # Tells the server that the store has something new to play.
    wake: Callable[[], None]
    has_pages: bool = False
    # For each team.
    challenges_per_hour: int = 20
    # Whether a bot.toml may have `requirements`, which this machine and the nodes then download.
    allows_requirements: bool = False
    # Whether only those who are signed in may see names, tables and records.
    is_private: bool = False
    workload: Callable[[], Workload] = Workload
