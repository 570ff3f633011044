"""Keeps stored tables fresh while results come in, so that those who read them never fit."""

import logging
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Final, Self

from arena_engine.errors import ArenaError
from arena_tournaments.store import tournaments
from arena_tournaments.store.database import Database, StoreError
from arena_tournaments.store.side_process import side_process
from arena_tournaments.store.tables import is_stale, with_stale_tables
from arena_tournaments.store.tournaments import EventProgress, Tournament

# A table rests this many times as long as its fit took, so fitting takes a bounded share of the machine.
_REST_FACTOR: Final = 20
# Entrants watch a ladder for their new versions, so it never rests for longer than this.
_LONGEST_LADDER_REST: Final = 15.0
_REST_AFTER_FAILURE: Final = 30.0

log = logging.getLogger("arena")


class Refitter:
    """A thread that runs inside a `with` block. `names` gives the tournaments to look after."""

    def __init__(self, db: Database, names: Callable[[], Iterable[str]], pause: float) -> None:
        self._db = db
        self._names = names
        self._pause = pause
        self._resting_until: dict[int, float] = {}
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._work, name="refitter", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        while self._thread.is_alive():
            side_process(self._db, "fits").stop()
            self._thread.join(0.1)
        side_process(self._db, "fits").stop()

    def _work(self) -> None:
        while not self._stop.wait(self._pause):
            # Whoever stores the results meets the same trouble with the store, and reports it.
            with suppress(ArenaError):
                for name in with_stale_tables(self._db).intersection(self._names()):
                    tournament = tournaments.find(self._db, name)
                    for event in tournament.events:
                        if not self._stop.is_set() and time.monotonic() >= self._resting_until.get(event.id, 0):
                            rest = self._fit(tournament, event)
                            self._resting_until[event.id] = time.monotonic() + rest

    def _fit(self, tournament: Tournament, event: EventProgress) -> float:
        """Gives the time for which the table then rests. One that cannot be fitted holds up no other."""
        try:
            rest = _REST_FACTOR * fit_aside(self._db, tournament.name, event)
        except StoreError:
            return 0.0
        except Exception:
            log.exception("The table of %s in %s cannot be fitted.", event.setup.game.id, tournament.name)
            return _REST_AFTER_FAILURE
        return min(rest, _LONGEST_LADDER_REST) if tournament.is_endless else rest


def fit_aside(db: Database, tournament: str, event: EventProgress) -> float:
    """Brings a table up to date, in the one process that does a server's fits. Gives the CPU seconds that it took."""
    return side_process(db, "fits").call(_fit, tournament, event.id) if is_stale(db, event) else 0.0


def _fit(db: Database, name: str, event_id: int) -> float:
    from arena_tournaments.store.fitting import refit  # It loads scipy, which is no part of a fit's time.

    began, tournament = time.process_time(), tournaments.find(db, name)
    # Several callers may have queued for the same fit.
    for event in (event for event in tournament.events if event.id == event_id and is_stale(db, event)):
        refit(db, tournament, event)
    return time.process_time() - began
