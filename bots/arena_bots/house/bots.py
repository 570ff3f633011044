"""House bots by name."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Final

from arena_engine.errors import ArenaError, suggest
from arena_engine.rng import Rng

Policy = Callable[[Any, list[int], Rng], int]

HOUSE_NAMES: Final = ("random", "greedy", "search")


def choose_at_random(view: object, legal: list[int], rng: Rng) -> int:
    return legal[rng.below(len(legal))]


@dataclass(frozen=True)
class HouseBot:
    name: str

    @property
    def reads_view(self) -> bool:
        return self.name != "random"

    def policy(self, game_id: str) -> Policy:
        if self.name == "random":
            return choose_at_random
        greedy: Policy = import_module(f"arena_bots.house.greedy.{game_id.replace('-', '_')}").choose
        return greedy


def house_bot(spec: str) -> HouseBot:
    name = spec.partition(":")[0].strip().lower()
    if name not in HOUSE_NAMES:
        raise ArenaError(f'"{spec}" is not a house bot. {suggest(name, HOUSE_NAMES)}')
    return HouseBot(name)
