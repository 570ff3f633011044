"""The deadline for submissions, and the bot that a final enters for each owner."""

import time
from datetime import UTC, datetime

import grpc

from arena.server import registry
from arena.server.errors import Refusal
from arena.server.registry import BotState, Reference, Version
from arena_engine.errors import ArenaError
from arena_tournaments.model.entrants import Kind
from arena_tournaments.store.database import Database

_LAST_DEADLINE = datetime(9000, 1, 1, tzinfo=UTC).timestamp()


def deadline(db: Database) -> float | None:
    value = db.value("SELECT value FROM settings WHERE name = 'deadline'")
    return None if value is None else float(value)


def set_deadline(db: Database, when: float | None) -> None:
    if when is None:
        db.execute("DELETE FROM settings WHERE name = 'deadline'")
    elif 0 <= when <= _LAST_DEADLINE:
        db.execute("INSERT OR REPLACE INTO settings VALUES ('deadline', ?)", repr(when))
    else:
        raise ArenaError(f"{when:g} is not a deadline. Give seconds since 1970.")


def check_open(db: Database) -> None:
    if (closes := deadline(db)) is not None and time.time() >= closes:
        when = f"{datetime.fromtimestamp(closes, UTC):%Y-%m-%d %H:%M:%S} UTC"
        raise Refusal(grpc.StatusCode.FAILED_PRECONDITION, f"Submissions closed at {when}, and entries are fixed.")


def choose(db: Database, reference: Reference) -> Version:
    with db.transaction():
        version = registry.find_playable(db, reference)
        if version.kind is not Kind.UPLOAD:
            raise ArenaError(f"{version.bot} dials in. A final enters only uploaded bots.")
        db.execute(
            "UPDATE accounts SET chosen_bot = ?, chosen_version = ? WHERE name = ?",
            *(reference.bot, reference.version, reference.owner),
        )
        return version


def entries(db: Database) -> list[Version]:
    """For each owner, the upload it chose; failing that, the active one that it submitted last."""
    rows = db.rows("SELECT name, chosen_bot, chosen_version FROM accounts")
    choices = {owner: (bot, number) for owner, bot, number in rows}
    latest, chosen = {}, {}
    for version in registry.versions(db, "kind = 'upload' AND state IN ('active', 'replaced')"):
        active = version.state is BotState.ACTIVE
        if active:
            latest[version.owner] = version
        if choices[version.owner] == (version.bot, version.number) or (
            active and choices[version.owner] == (version.bot, None)
        ):
            chosen[version.owner] = version
    return sorted((latest | chosen).values(), key=lambda version: version.bot)
