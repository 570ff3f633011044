"""Exports. Their records are made in a side process, a page at a time, and the exports take turns."""

import asyncio
import json
from collections.abc import AsyncGenerator, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice
from typing import Any, Final

from arena.contest import results
from arena.contest.rights import Caller
from arena_tournaments.store.database import Database, StoreError
from arena_tournaments.store.side_process import side_process
from arena_tournaments.store.tournaments import Tournament

_RECORDS_AT_ONCE: Final = 200

# In a side process, the exports that are under way.
_open: dict[int, Iterator[dict[str, Any]]] = {}


class Exports:
    """Those who have a token do not queue behind those who have none."""

    def __init__(self) -> None:
        self._ids = count()
        self._queues = {purpose: ThreadPoolExecutor(1, purpose) for purpose in ("exports", "visitors' exports")}

    async def pages(self, db: Database, caller: Caller, tournament: Tournament, game: str) -> AsyncGenerator[list[str]]:
        purpose, id = "exports" if caller.person else "visitors' exports", next(self._ids)
        queue, process = self._queues[purpose], side_process(db, purpose)
        try:
            await asyncio.wrap_future(queue.submit(lambda: process.call(_begin, id, caller, tournament, game)))
            while page := await asyncio.wrap_future(queue.submit(lambda: process.call(_next_page, id))):
                yield page
        finally:
            queue.submit(lambda: process.call(_end, id))


def _begin(db: Database, id: int, caller: Caller, tournament: Tournament, game: str) -> None:
    _open[id] = results.records(db, caller, tournament, game)


def _next_page(db: Database, id: int) -> list[str]:
    if id not in _open:
        raise StoreError("The process that makes exports was ended. Try again.")
    return [json.dumps(record) for record in islice(_open[id], _RECORDS_AT_ONCE)]


def _end(db: Database, id: int) -> None:
    _open.pop(id, None)
