"""Carries dialled-in bots' turns from any node to the server, and their answers back.

It goes through Ray, so it works wherever Ray does: a worker needs no route to the server's port, and no token.
"""

import asyncio
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Any, Final

import ray
from ray.exceptions import RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from arena_tournaments.referee.seats import Call, Outcome

_POLL_SECONDS: Final = 0.5


class Switchboard:
    """A Ray actor beside the server. Workers call `ask`; the server calls `take` and `give`."""

    def __init__(self) -> None:
        # After a restart, no late outcome may be taken for that of a new call.
        self._ids = count(time.time_ns())
        self._untaken: list[tuple[int, Call]] = []
        self._waiting: dict[int, asyncio.Future[Outcome | None]] = {}
        self._rung = asyncio.Event()

    async def ask(self, call: Call) -> Outcome | None:
        id = next(self._ids)
        self._waiting[id] = asyncio.get_running_loop().create_future()
        self._untaken.append((id, call))
        self._rung.set()
        return await self._waiting[id]

    async def take(self) -> list[tuple[int, Call]]:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._rung.wait(), _POLL_SECONDS)
        self._rung.clear()
        calls, self._untaken = self._untaken, []
        return calls

    async def give(self, id: int, outcome: Outcome | None) -> None:
        if (waiting := self._waiting.pop(id, None)) and not waiting.done():
            waiting.set_result(outcome)


@dataclass(frozen=True)
class RayRelay:
    switchboard: Any

    async def __call__(self, call: Call) -> Outcome:
        outcome: Outcome | None = await self.switchboard.ask.remote(call)
        if outcome is None:
            raise RuntimeError(f"the server failed to ask {call.bot}")
        return outcome


class Operator:
    """The driver's end of the relay. `forward` gets each call, with the id under which to `give` its outcome."""

    def __init__(self, forward: Callable[[int, Call], None]) -> None:
        here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)
        actor = ray.remote(Switchboard).options(num_cpus=0, max_restarts=-1, scheduling_strategy=here)
        self._switchboard: Any = actor.remote()
        self.relay = RayRelay(self._switchboard)
        threading.Thread(target=self._operate, args=(forward,), name="relay", daemon=True).start()

    def give(self, id: int, outcome: Outcome | None) -> None:
        self._switchboard.give.remote(id, outcome)

    def _operate(self, forward: Callable[[int, Call], None]) -> None:
        while True:
            try:
                for id, call in ray.get(self._switchboard.take.remote()):
                    forward(id, call)
            except RayError:
                time.sleep(_POLL_SECONDS)
