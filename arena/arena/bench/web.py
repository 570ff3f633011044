"""How quickly a table's page is served when many matches are stored, beside when few are."""

import asyncio
import random
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Final

from starlette.types import ASGIApp, Message

from arena.bench.row import Row
from arena.web import create_app
from arena.web.links import ServerLinks
from arena_engine.games import GAMES
from arena_tournaments.model.deals import Deal
from arena_tournaments.model.entrants import Entrant, Kind
from arena_tournaments.model.keys import Key
from arena_tournaments.model.matches import BlockResult, PlayedMatch
from arena_tournaments.model.plan import Event, Plan
from arena_tournaments.store import tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.store.recorder import Recorder
from arena_tournaments.store.tables import current_tables

BOTS: Final = 100
FEW_MATCHES: Final = 1000
_DEALS_PER_BLOCK: Final = 10_000


def rows(seconds: float, matches: int = 1_000_000) -> list[Row]:
    """`seconds` is spent on page views. Filling the stores takes its own time."""
    with tempfile.TemporaryDirectory() as folder:
        sites = [_site(Path(folder, name), count) for name, count in (("many", matches), ("few", FEW_MATCHES))]
        many, few = asyncio.run(_rates(sites, seconds))
    work = f"A table's page, with {BOTS} bots and {matches:,} matches"
    return [Row(work, f"the same with {FEW_MATCHES:,} matches", "pages/s", many, few, must=0.5, aim=0.8)]


def _site(folder: Path, matches: int) -> tuple[ASGIApp, str]:
    """An application and its table's path. The results are made up, and have no replays: that page reads none."""
    db = Database(folder, create=True)
    setup, key, rng = next(iter(GAMES.values())).setup(), Key.new(), random.Random(0)
    seats, deals = range(setup.players), matches // setup.players
    entrants = {id: Entrant(f"bot{id}", Kind.LOCAL, id=id) for id in range(1, BOTS + 1)}
    tournament = tournaments.create(db, None, Plan(key, entrants, [Event(0, setup, key, [()], deals)]))
    (event,) = tournament.events
    for first in range(0, deals, _DEALS_PER_BLOCK):
        played = []
        for number in range(first, min(first + _DEALS_PER_BLOCK, deals)):
            deal = Deal(number, tuple(rng.sample(range(1, BOTS + 1), len(seats))))
            for rotation in seats:
                seated = deal.rotated(rotation)
                scores = [id + int(rng.random() * 3 * BOTS) for id in seated]
                ordered = sorted(scores)
                ranks = [ordered.index(score) + 1 for score in scores]
                played.append(PlayedMatch(number, rotation, seated, scores, ranks, [], b""))
        Recorder(db, tournament).keep(event.id, BlockResult("", played))
    current_tables(db, tournaments.find(db, tournament.name))
    return create_app(db), ServerLinks(tournament.id).table(event.id)


async def _rates(sites: list[tuple[ASGIApp, str]], seconds: float) -> list[float]:
    """Views per second of CPU. The sites take turns, so that a busy machine slows them alike.

    It takes the median, because the garbage collector's long rounds can fall to one site again and again.
    """
    for site in sites:
        await _view(*site)
    spent: list[list[float]] = [[] for _ in sites]
    while not spent[0] or sum(map(sum, spent)) < seconds:
        for times, site in zip(spent, sites, strict=True):
            began = time.process_time()
            await _view(*site)
            times.append(time.process_time() - began)
    return [1 / median(times) for times in spent]


async def _view(app: ASGIApp, path: str) -> None:
    async def receive() -> Message:
        return {"type": "http.request"}

    async def send(message: Message) -> None:
        if message.get("status", 200) != 200:
            raise RuntimeError(f"{path} answered with status {message['status']}.")

    await app({"type": "http", "method": "GET", "path": path, "query_string": b"", "headers": []}, receive, send)
