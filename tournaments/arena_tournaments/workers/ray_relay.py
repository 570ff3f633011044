"""Carries dialled-in bots' turns from any node to the server, and their answers back.

It goes through Ray, so it works wherever Ray does: a worker needs no route to the server's port, and no token.
"""

import asyncio
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any, Final

import ray
from ray.exceptions import RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from arena_tournaments.referee.seats import Call, Outcome, Relay

_POLL_SECONDS: Final = 0.5


class Switchboard:
    """A Ray actor beside the server. Workers call `ask`; the server calls `take` and `give`."""

    def __init__(self) -> None:
        self._ids = count()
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
        if waiting := self._waiting.pop(id, None):
            waiting.set_result(outcome)


@dataclass(frozen=True)
class RayRelay:
    switchboard: Any

    async def __call__(self, call: Call) -> Outcome:
        outcome: Outcome | None = await self.switchboard.ask.remote(call)
        if outcome is None:
            raise RuntimeError(f"the server failed to ask {call.bot}")
        return outcome


@contextmanager
def relay_through_ray(answer: Callable[[Call], Future[Outcome]]) -> Iterator[Relay]:
    here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)
    switchboard: Any = ray.remote(Switchboard).options(num_cpus=0, max_restarts=-1, scheduling_strategy=here).remote()
    stop = threading.Event()

    def give(id: int, answered: Future[Outcome]) -> None:
        if not stop.is_set():
            failed = answered.cancelled() or answered.exception()
            switchboard.give.remote(id, None if failed else answered.result())

    def operate() -> None:
        while not stop.is_set():
            try:
                calls = ray.get(switchboard.take.remote())
            except RayError:
                stop.wait(_POLL_SECONDS)
                continue
            for id, call in calls:
                answer(call).add_done_callback(partial(give, id))

    operator = threading.Thread(target=operate, name="relay", daemon=True)
    operator.start()
    try:
        yield RayRelay(switchboard)
    finally:
        stop.set()
        ray.kill(switchboard)
        operator.join(10 * _POLL_SECONDS)
