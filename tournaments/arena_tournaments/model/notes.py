"""What a bot says about its own moves."""

from collections.abc import Mapping
from typing import NamedTuple


class Note(NamedTuple):
    text: str
    numbers: Mapping[str, float]

    @property
    def size(self) -> int:
        """About the bytes that it takes to store."""
        return 32 + len(self.text.encode()) + sum(24 + len(name.encode()) for name in self.numbers)


class NotedMove(int):
    """A move's number that came with a note. Code that has no use for notes takes it for the number."""

    note: Note


class MatchNote(NamedTuple):
    """A note in its match. `turn` is an index into the match's moves."""

    seat: int
    turn: int
    note: Note
