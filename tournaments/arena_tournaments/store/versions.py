"""The versions of a contest's bots. Every list is in the order of submission."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Final

from arena_tournaments.model.entrants import Entrant, Kind
from arena_tournaments.store.database import Database

_COLUMNS: Final = "bot, version, owner, kind, digest, games, state, created"


class BotState(StrEnum):
    TRIAL = "trial"
    ACTIVE = "active"
    REJECTED = "rejected"
    REPLACED = "replaced"
    RETIRED = "retired"


@dataclass(frozen=True)
class Version:
    bot: str
    number: int
    owner: str
    kind: Kind
    digest: str
    games: tuple[str, ...]
    state: BotState
    submitted: float

    @property
    def label(self) -> str:
        return f"{self.bot} v{self.number}"

    @property
    def is_upload(self) -> bool:
        """Otherwise it dials in, and the server has no files of it."""
        return self.kind is Kind.UPLOAD

    @property
    def is_live(self) -> bool:
        return self.state in (BotState.ACTIVE, BotState.TRIAL)

    @property
    def can_play(self) -> bool:
        return self.state in (BotState.ACTIVE, BotState.REPLACED)

    def entrant(self, db: Database) -> Entrant:
        source = str(db.archive(self.digest)) if self.is_upload else ""
        return Entrant(self.bot, self.kind, source, self.digest, self.number, self.owner, self.games)


def listed(db: Database) -> list[Version]:
    return _select(db, "1")


def of_bot(db: Database, bot: str) -> list[Version]:
    return _select(db, "bot = ?", bot)


def of_owner(db: Database, owner: str) -> list[Version]:
    return _select(db, "owner = ?", owner)


def in_state(db: Database, state: BotState) -> list[Version]:
    return _select(db, "state = ?", state.value)


def add(db: Database, bot: str, owner: str, kind: Kind, digest: str, games: Sequence[str], state: BotState) -> Version:
    """Stores the bot's next version."""
    with db.transaction():
        number = db.value("SELECT count(*) + 1 FROM versions WHERE bot = ?", bot)
        added = Version(bot, number, owner, kind, digest, tuple(games), state, time.time())
        db.execute(
            f"INSERT INTO versions ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            *(bot, number, owner, kind.value, digest, json.dumps(added.games), state.value, added.submitted),
        )
    return added


def update(db: Database, version: Version) -> Version:
    """Stores the fields that can change: the state, the games and the time of submission."""
    db.execute(
        "UPDATE versions SET state = ?, games = ?, created = ? WHERE bot = ? AND version = ?",
        *(version.state.value, json.dumps(version.games), version.submitted, version.bot, version.number),
    )
    return version


def trial_report(db: Database, version: Version) -> tuple[str, str]:
    """Why it was rejected, if it was, and what it printed."""
    ((reason, output),) = db.rows(
        "SELECT verdict, trial_log FROM versions WHERE bot = ? AND version = ?", version.bot, version.number
    )
    return reason, output


def set_trial_report(db: Database, version: Version, reason: str, output: str) -> None:
    query = "UPDATE versions SET verdict = ?, trial_log = ? WHERE bot = ? AND version = ?"
    db.execute(query, reason, output, version.bot, version.number)


def _select(db: Database, where: str, *values: object) -> list[Version]:
    rows = db.rows(f"SELECT {_COLUMNS} FROM versions WHERE {where} ORDER BY created, version", *values)
    return [
        Version(bot, number, owner, Kind(kind), digest, tuple(json.loads(games)), BotState(state), created)
        for bot, number, owner, kind, digest, games, state, created in rows
    ]
