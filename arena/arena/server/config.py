"""How a server was started."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from arena.client.addresses import Address
from arena_engine import Setup
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.settings import TimeLimits
from arena_tournaments.sandbox.sandbox import Sandbox


class Tls(NamedTuple):
    certificate: Path
    key: Path


@dataclass(frozen=True)
class Config:
    grpc: Address
    web: Address | None
    tls: Tls | None
    setups: Sequence[Setup]
    house: Sequence[Entrant]
    # A bot with this many deals of a game is no longer scheduled for its own sake.
    enough_deals: int
    limits: TimeLimits
    # None if the organiser turned it off.
    sandbox: Sandbox | None
    uploads_per_hour: int
    workers: int | None
    ray: str | None
    challenges_per_hour: int = 20
    allows_requirements: bool = False
    is_private: bool = False
    # What every page's address begins with, such as /cs188.
    base_path: str = ""
