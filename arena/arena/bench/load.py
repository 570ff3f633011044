"""Whether anyone can starve the rest of a real server: visitors, a slow bot, or a ladder's own long history."""

import random
import tempfile
import threading
import time
import urllib.request
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from typing import Final

import grpc

from arena.bench.row import Bound
from arena.bench.runs import READER
from arena.bench.server import running_server, zipped
from arena.client.calls import Client
from arena.contest import accounts
from arena.web.links import ServerLinks
from arena_engine.games import GAMES
from arena_protocol.v1 import arena_pb2 as pb
from arena_tournaments.model.deals import Deal, Fixture
from arena_tournaments.model.entrants import Entrant, Kind, house_entrant
from arena_tournaments.model.matches import BlockResult, PlayedMatch
from arena_tournaments.model.settings import LADDER, TimeLimits
from arena_tournaments.store import ladder, tables, tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.store.recorder import Recorder

EXPORTS: Final = 20
OTHER_CALLS: Final = 50
TEAMS: Final = 40
# It passes its trial quickly, and at two seats takes nearly all its time for every move.
_SLOW: Final = """\
import time
from arena_bots import run

run(lambda turn: time.sleep(0.9 * (turn.players == 2)) or turn.legal[0])
"""
_PATIENCE_SECONDS: Final = 300


def bounds(size: float) -> Iterator[Bound]:
    with tempfile.TemporaryDirectory() as folder:
        db = Database(Path(folder), create=True)
        token = accounts.add(db, "organiser", organiser=True)
        with running_server(folder) as server, Client(server.address, token) as client:
            yield _trial_behind_a_slow_bot(client)
            yield from _among_visitors(client, db, server.pages, size)
    yield from _long_ladder(max(2 * TEAMS, round(2000 * size)))


def _start(client: Client, name: str, bots: list[str], deals: int, players: int = 4) -> None:
    request = pb.StartTournamentRequest(name=name, bots=bots, deals=deals, players=players)
    client.stub.StartTournament(request, metadata=client.metadata)


def _trial_behind_a_slow_bot(client: Client) -> Bound:
    def trial_seconds(name: str, code: str) -> float:
        began = time.perf_counter()
        if reason := client.await_trial(client.submit(name, zipped(code))).reason:
            raise RuntimeError(f"The benchmark's bot was rejected: {reason}")
        took = time.perf_counter() - began
        if name != "slow":
            client.stub.RetireBot(pb.RetireBotRequest(bot=name), metadata=client.metadata)
        time.sleep(1)
        return took

    trial_seconds("slow", _SLOW)
    _until(lambda: any(row.version and row.deals >= 10 for row in client.tables(None)[0].rows))
    idle = median(trial_seconds(f"idle{number}", READER) for number in range(3))
    _start(client, "slow", ["organiser/slow", "greedy"], 100, players=2)
    time.sleep(2)
    behind = median(trial_seconds(f"behind{number}", READER) for number in range(3))
    client.stub.CancelTournament(pb.CancelTournamentRequest(name="slow"), metadata=client.metadata)
    return Bound(
        f"A trial behind a bot that uses all its clock, against {idle:.1f} s when idle", behind / idle, "times", 3
    )


def _among_visitors(client: Client, db: Database, pages: str, size: float) -> Iterator[Bound]:
    _start(client, "large", ["greedy", "random"], max(50, round(14_000 * size)))
    *_, large = client.watch("large")
    client.tables("large")
    stored = tournaments.find(db, "large")
    page = pages + ServerLinks(stored.id).table(stored.events[0].id)
    opener, seconds = urllib.request.build_opener(urllib.request.ProxyHandler({})), max(2.0, 30 * size)

    def page_seconds() -> float:
        began = time.perf_counter()
        opener.open(page).read()
        took = time.perf_counter() - began
        time.sleep(0.2)
        return took

    def while_playing() -> tuple[float, float]:
        """The median time for the page, and matches a second."""
        played = _next_block(db)
        began, views = time.perf_counter(), []
        while time.perf_counter() < began + seconds:
            views.append(page_seconds())
        return median(views), (_next_block(db) - played) / (time.perf_counter() - began)

    idle_page = median(page_seconds() for _ in range(10))
    _start(client, "endless", ["greedy", "search:sims=10"], 1_000_000)
    time.sleep(seconds / 3)  # Blocks grow to their full size.
    _, rate = while_playing()
    with _visitors(str(client.endpoint.address)):
        crowded_page, crowded_rate = while_playing()
    crowd = f"{EXPORTS} exports of {large.matches_played:,} matches and {OTHER_CALLS} other calls"
    yield Bound(
        f"Amid {crowd}: a table's page, against {1000 * idle_page:.0f} ms", crowded_page / idle_page, "times", 3
    )
    yield Bound(f"Amid {crowd}: the time for a match, against {1000 / rate:.1f} ms", rate / crowded_rate, "times", 2)


def _next_block(db: Database) -> int:
    """Waits until more matches of the endless tournament are stored, and gives their number."""
    before = tournaments.find(db, "endless").matches_played
    _until(lambda: tournaments.find(db, "endless").matches_played > before)
    return tournaments.find(db, "endless").matches_played


@contextmanager
def _visitors(address: str) -> Iterator[None]:
    """Callers with no token, each of whom calls again as soon as it is answered."""
    leave = threading.Event()

    def keep_calling(call: Callable[[], object]) -> None:
        with suppress(grpc.RpcError, ValueError):  # That is how closing the channel ends a call.
            while not leave.is_set():
                call()
        if not leave.is_set():
            raise RuntimeError("A visitor's call failed.")

    with ThreadPoolExecutor(EXPORTS + OTHER_CALLS) as pool:
        with Client(address, None) as visitor:
            stub = visitor.stub
            others: list[Callable[[], object]] = [
                lambda: stub.GetRatings(pb.GetRatingsRequest(name="large", with_json=True)),
                lambda: stub.ListBots(pb.ListBotsRequest(all_versions=True)),
                lambda: stub.ListTournaments(pb.ListTournamentsRequest()),
            ]
            calls = [lambda: sum(1 for _ in stub.ExportRecords(pb.ExportRecordsRequest(name="large")))] * EXPORTS
            callers = [pool.submit(keep_calling, call) for call in (*calls, *(others * OTHER_CALLS)[:OTHER_CALLS])]
            try:
                yield
            finally:
                leave.set()
        for caller in callers:
            caller.result()


def _long_ladder(versions: int) -> Iterator[Bound]:
    """The ladder's results are made up, and stored beside a running server as its own would be."""
    with tempfile.TemporaryDirectory() as folder:
        db, rng = Database(Path(folder), create=True), random.Random(0)
        (event,) = ladder.open_ladder(db, [GAMES["take-that"].setup()], [house_entrant("greedy")], TimeLimits())
        recorder = Recorder(db, tournaments.find(db, LADDER))
        bots = [
            Entrant(f"team{n % TEAMS}/bot", Kind.UPLOAD, version=n // TEAMS + 1, owner=f"team{n % TEAMS}")
            for n in range(versions)
        ]
        ladder.set_pool(db, bots, house=False)
        ladder.set_pool(db, bots[-TEAMS:], house=False)
        strengths = [rng.gauss(0, 1) for _ in range(versions + 2)]

        def play(newest: int, lineups: int) -> None:
            """The version of that id meets its contemporaries, and sometimes `greedy`, whose id is 1."""
            matches, first = [], recorder.next_deal(event.id)
            others = [1, *(id for id in range(max(2, newest - TEAMS), max(newest, TEAMS)) if id != newest)]
            for number in range(20 * lineups):
                if not number % 20:
                    seats = (newest, *rng.sample(others, 3))
                for rotation in range(4):
                    seated = Deal(0, seats).rotated(rotation)
                    luck = [rng.gauss(strengths[id], 2) for id in seated]
                    ranks = [1 + sum(other > own for other in luck) for own in luck]
                    matches.append(PlayedMatch(first + number, rotation, seated, ranks, ranks, [], b""))
            recorder.add_round([Fixture(event.id, seats, first, 20 * lineups)])
            recorder.keep(event.id, BlockResult("", matches))

        def seconds_until_fitted() -> float:
            began, (stored,) = time.perf_counter(), tournaments.find(db, LADDER).events
            _until(lambda: tables.last_fitted(db, stored).matches == 4 * stored.played)
            return time.perf_counter() - began

        for id in range(2, versions + 2):
            play(id, 10)
        with running_server(folder, "--ladder-deals", "0"):
            first_fit, waits = seconds_until_fitted(), []
            for _ in range(3):
                play(versions + 1, 1)
                waits.append(seconds_until_fitted())
        history = f"A ladder of {versions:,} versions and {tournaments.find(db, LADDER).matches_played:,} matches"
        yield Bound(f"{history}: a new result reaches the table", max(waits), "s", 30)
        yield Bound(f"{history}: the first fit after a start", first_fit, "s")


def _until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise RuntimeError("The benchmark's server did not get there in time.")
        time.sleep(0.05)
