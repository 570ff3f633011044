"""A bot's mistakes, as data."""

from enum import StrEnum
from typing import Final, NamedTuple

from arena_tournaments.model.notes import Note
from arena_tournaments.model.text import printable

MAX_SENTENCE: Final = 300


class FaultKind(StrEnum):
    ERROR = "error"
    CRASH = "crash"
    TIMEOUT = "timeout"
    ILLEGAL = "illegal"
    PROTOCOL = "protocol"
    NO_START = "no_start"
    MEMORY = "memory"
    DISCONNECT = "disconnect"
    FORFEIT = "forfeit"


class Failure(NamedTuple):
    """What a bot did in place of giving a move. `detail`, such as a traceback, goes only to the bot's log."""

    kind: FaultKind
    message: str
    detail: str = ""
    note: Note | None = None


class Fault(NamedTuple):
    """A failure charged to a seat of a match. `turn` is an index into the match's moves."""

    seat: int
    turn: int
    kind: str
    message: str


Reply = int | Failure


class HostFailure(Exception):
    """The arena or its machine failed. No bot is charged, and what was being played is played again."""


def last_words(text: str) -> str:
    """The line of a traceback or of a program's output that most likely names the cause, safe to print."""
    lines = [line for line in text.splitlines() if line.strip()]
    # Stack frames are indented, whether the language prints them before the cause or after it.
    line = next((line for line in reversed(lines) if not line[0].isspace()), lines[-1] if lines else "")
    line = printable(line.strip()[: MAX_SENTENCE + 1])
    return line if len(line) <= MAX_SENTENCE else line[: MAX_SENTENCE - 1] + "…"
