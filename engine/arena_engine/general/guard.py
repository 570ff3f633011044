"""Calls into a game's own code. Whatever goes wrong in one is the game's failure, never a bot's or ours."""

import ctypes
import threading
import traceback
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Final, TypeVar

from arena_engine.errors import ArenaError

LONGEST_CALL_SECONDS: Final = 10
LONGEST_IMPORT_SECONDS: Final = 120
_LONGEST_CAUSE: Final = 200

T = TypeVar("T")

# By thread: the seconds left to the call that it is in.
_calls: Final[dict[int, list[int]]] = {}


class GameFailure(ArenaError):
    """The game raised, broke its contract or did not end."""


class _Overdue(BaseException):
    """It is no `Exception`, so that a game's own `except Exception` does not swallow it."""


class Guard:
    """For the code of one game, which lies in `folder`."""

    def __init__(self, game: str, folder: Path) -> None:
        self._game = game
        self._folder = folder
        _start_watchdog()

    def call(self, work: Callable[..., T], *arguments: Any, seconds: int = LONGEST_CALL_SECONDS) -> T:
        thread = threading.get_ident()
        try:
            _calls[thread] = [seconds]
            try:
                return work(*arguments)
            finally:
                _calls.pop(thread, None)
        except GameFailure:
            raise
        except _Overdue as error:
            raise self._failure_in(error, f"it was still running after {seconds} s") from None
        except (Exception, SystemExit) as error:
            said = error.msg if isinstance(error, SyntaxError) else " ".join(str(error).split())
            raise self._failure_in(error, f"{type(error).__name__}: {said[:_LONGEST_CAUSE]}") from error

    def failure(self, problem: str, place: str = "") -> GameFailure:
        return GameFailure(f"The game {self._game} failed{place}: {problem.rstrip('.: ')}.")

    def _failure_in(self, error: BaseException, problem: str) -> GameFailure:
        places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
        if isinstance(error, SyntaxError):
            places.append((error.filename or "", error.lineno))
        own = [(Path(file), line) for file, line in places if Path(file).is_relative_to(self._folder)]
        place = f" in {own[-1][0].relative_to(self._folder).as_posix()}, line {own[-1][1]}" if own else ""
        return self.failure(problem, place)


@cache
def _start_watchdog() -> None:
    threading.Thread(target=_watch, name="game-watchdog", daemon=True).start()


def _watch() -> None:
    """It counts its own ticks, so a process that was suspended for a while finds no call overdue."""
    never = threading.Event()
    while not never.wait(1):
        for thread, left in list(_calls.items()):
            left[0] -= 1
            if left[0] < 0 and _calls.get(thread) is left:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(_Overdue))
