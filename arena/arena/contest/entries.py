"""The deadline for submissions, and the bot that a final enters for each owner."""

import time
from datetime import UTC, datetime

from arena.contest import versions
from arena.contest.refusals import NotNow
from arena.contest.rights import Caller
from arena_engine.errors import ArenaError
from arena_tournaments.store import accounts
from arena_tournaments.store import versions as stored
from arena_tournaments.store.database import Database
from arena_tournaments.store.versions import BotState, Version

_LAST_DEADLINE = datetime(9000, 1, 1, tzinfo=UTC).timestamp()


def deadline(db: Database) -> float | None:
    return accounts.deadline(db)


def set_deadline(db: Database, caller: Caller, when: float | None) -> None:
    caller.organiser()
    if when is not None and not 0 <= when <= _LAST_DEADLINE:
        raise ArenaError(f"{when:g} is not a deadline. Give seconds since 1970.")
    accounts.set_deadline(db, when)


def check_open(db: Database, caller: Caller) -> None:
    """After the deadline, only the organiser can change an entry."""
    if not caller.is_organiser and (closes := deadline(db)) is not None and time.time() >= closes:
        when = f"{datetime.fromtimestamp(closes, UTC):%Y-%m-%d %H:%M:%S} UTC"
        raise NotNow(f"Submissions closed at {when}, and entries are fixed.")


def choose(db: Database, caller: Caller, bot: str) -> Version:
    name = caller.own_bot(db, bot)
    with db.transaction():
        check_open(db, caller)
        version = versions.find_playable(db, name)
        if not version.is_upload:
            raise ArenaError(f"{version.bot} dials in. A final enters only uploaded bots.")
        accounts.set_choice(db, name.owner, name.bot, name.version)
        return version


def for_final(db: Database) -> list[Version]:
    """For each owner, the upload it chose; failing that, the active one that it submitted last."""
    choices = accounts.choices(db)
    latest, chosen = {}, {}
    for version in (each for each in stored.listed(db) if each.is_upload and each.can_play):
        active = version.state is BotState.ACTIVE
        if active:
            latest[version.owner] = version
        if (version.bot, version.number) in choices or (active and (version.bot, None) in choices):
            chosen[version.owner] = version
    return sorted((latest | chosen).values(), key=lambda version: version.bot)
