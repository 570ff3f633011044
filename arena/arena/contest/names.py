"""The names of teams and bots, as people type them."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Final, Self

from arena.contest.refusals import NotFound
from arena_engine.errors import ArenaError, quoted, suggest
from arena_tournaments.model.text import is_name
from arena_tournaments.store import versions
from arena_tournaments.store.database import Database

MAX_NAME: Final = 64


def valid_name(name: str, what: str) -> str:
    """A team's or a bot's name, in the one spelling that is stored."""
    name = unicodedata.normalize("NFC", name.strip())
    if len(name) > MAX_NAME or not is_name(name) or "@" in name:
        raise ArenaError(
            f"{quoted(name)} cannot be the name of {what}. Use 1 to {MAX_NAME} printable characters, with no / or @."
        )
    return name


@dataclass(frozen=True)
class BotName:
    owner: str
    name: str
    version: int | None = None

    @classmethod
    def parse(cls, text: str, default_owner: str) -> Self:
        """Reads `fox`, `ada/fox`, `ada/fox@3` or `ada/fox@v3`."""
        path, at, number = text.strip().partition("@")
        owner, slash, name = path.rpartition("/")
        number = number.removeprefix("v")
        if at and not (number.isascii() and number.isdigit() and len(number) < 10):
            raise ArenaError(f"{quoted(text)} does not name a version. Write it like ada/fox@3.")
        owner = valid_name(owner, "a team") if slash else default_owner
        return cls(owner, valid_name(name, "a bot"), int(number) if at else None)

    @classmethod
    def look_up(cls, db: Database, text: str, default_owner: str) -> Self:
        """Also reads a version as it is shown, `ada/fox v3`, unless a bot has that very name."""
        for spelling in (text, re.sub(r" v(\d+)\s*$", r"@\1", text)):
            try:
                name = cls.parse(spelling, default_owner)
            except ArenaError:
                continue
            if versions.of_bot(db, name.bot):
                return name
        return cls.parse(text, default_owner)

    @property
    def bot(self) -> str:
        return f"{self.owner}/{self.name}"


def no_such_bot(db: Database, name: BotName) -> NotFound:
    """Those who may not know of a hidden bot are told this of it too."""
    bots = sorted({version.bot for version in versions.listed(db) if not version.is_hidden})
    return NotFound(f"There is no bot {quoted(name.bot)}. {suggest(name.bot, bots)}")
