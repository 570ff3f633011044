"""Keeps stored tables fresh while results come in, so that those who read them never fit."""

import logging
import threading
import time
from collections.abc import Callable, Iterable
from typing import Final, Self

from arena_tournaments.store import tournaments
from arena_tournaments.store.database import Database, StoreError
from arena_tournaments.store.tables import current_tables

# It rests this many times as long as a round of fits took, so fitting takes a bounded share of the machine.
_REST_FACTOR: Final = 30


class Refitter:
    """A thread that runs inside a `with` block. `names` gives the tournaments to look after."""

    def __init__(self, db: Database, names: Callable[[], Iterable[str]], pause: float) -> None:
        self._db = db
        self._names = names
        self._pause = pause
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._work, name="refitter", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join()

    def _work(self) -> None:
        rest = self._pause
        while not self._stop.wait(rest):
            from arena_tournaments.store import fitting  # noqa: F401  # Loading it is no part of a fit's time.

            began = time.thread_time()
            try:
                for name in self._names():
                    current_tables(self._db, tournaments.find(self._db, name))
            except StoreError:
                pass  # Whoever stores the results meets the same trouble, and reports it.
            except Exception:
                logging.getLogger("arena").exception("The tables could not be fitted.")
            rest = max(self._pause, _REST_FACTOR * (time.thread_time() - began))
