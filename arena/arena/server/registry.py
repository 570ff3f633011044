"""The versions of entrants' bots, and which of them play. The ladder's pool changes in the same transactions."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Final

import grpc

from arena.server.accounts import valid_name
from arena.server.errors import Refusal
from arena_engine.errors import ArenaError, quoted, suggest
from arena_tournaments.model.entrants import Entrant, Kind
from arena_tournaments.store import ladder
from arena_tournaments.store.database import Database

MAX_BOTS_EACH: Final = 10
MAX_VERSIONS_EACH: Final = 1000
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

    def entrant(self, db: Database) -> Entrant:
        source = str(db.archive(self.digest)) if self.kind is Kind.UPLOAD else ""
        return Entrant(self.bot, self.kind, source, self.digest, self.number, self.owner, self.games)


@dataclass(frozen=True)
class Reference:
    """A bot as a caller names it: `owner/name@version`."""

    owner: str
    name: str
    version: int | None

    @classmethod
    def parse(cls, text: str, caller: str) -> "Reference":
        path, at, number = text.strip().partition("@")
        owner, slash, name = path.rpartition("/")
        number = number.removeprefix("v")
        if at and not (number.isascii() and number.isdigit() and len(number) < 10):
            raise ArenaError(f"{quoted(text)} does not name a version. Write it like ada/fox@3.")
        owner = valid_name(owner, "an account") if slash else caller
        return cls(owner, valid_name(name, "a bot"), int(number) if at else None)

    @property
    def bot(self) -> str:
        return f"{self.owner}/{self.name}"


def versions(db: Database, where: str = "1", *values: object) -> list[Version]:
    """In the order they were submitted."""
    rows = db.rows(f"SELECT {_COLUMNS} FROM versions WHERE {where} ORDER BY created, version", *values)
    return [
        Version(bot, number, owner, Kind(kind), digest, tuple(json.loads(games)), BotState(state), created)
        for bot, number, owner, kind, digest, games, state, created in rows
    ]


def in_state(db: Database, state: BotState) -> list[Version]:
    return versions(db, "state = ?", state.value)


def find(db: Database, reference: Reference) -> Version:
    """The version named, or else the one last submitted."""
    found = versions(db, "bot = ?", reference.bot)
    if not found:
        names = [name for (name,) in db.rows("SELECT DISTINCT bot FROM versions ORDER BY bot")]
        raise Refusal(
            grpc.StatusCode.NOT_FOUND, f"There is no bot {quoted(reference.bot)}. {suggest(reference.bot, names)}"
        )
    if version := next((each for each in reversed(found) if reference.version in (None, each.number)), None):
        return version
    raise Refusal(
        grpc.StatusCode.NOT_FOUND, f"{reference.bot} has versions 1 to {len(found)}, not {reference.version}."
    )


def find_playable(db: Database, reference: Reference) -> Version:
    """The version named, if it passed its trial, or else the active one."""
    version = find(db, reference)
    if reference.version is None:
        version = next(iter(versions(db, "bot = ? AND state = 'active'", reference.bot)), version)
    if version.state not in (BotState.ACTIVE, BotState.REPLACED):
        state = "still on trial" if version.state is BotState.TRIAL else version.state.value
        raise Refusal(
            grpc.StatusCode.FAILED_PRECONDITION, f"{version.bot} v{version.number} is {state}, and cannot play."
        )
    return version


def check_room(db: Database, reference: Reference) -> None:
    own = versions(db, "owner = ?", reference.owner)
    others = {each.bot for each in own if each.state in (BotState.ACTIVE, BotState.TRIAL)} - {reference.bot}
    if len(others) >= MAX_BOTS_EACH:
        reason = f"{MAX_BOTS_EACH} bots, which is the limit. Make room with `arena bots retire`"
    elif len(own) >= MAX_VERSIONS_EACH:
        reason = f"{MAX_VERSIONS_EACH:,} versions, which is the limit"
    else:
        return
    raise Refusal(grpc.StatusCode.RESOURCE_EXHAUSTED, f"{reference.owner} has {reason}.")


def add_upload(db: Database, reference: Reference, digest: str, games: Sequence[str]) -> Version:
    """Puts a version on trial. Content that the bot has had before is that version again."""
    with db.transaction():
        check_room(db, reference)
        known = versions(db, "bot = ? AND digest = ?", reference.bot, digest)
        if not known:
            return _insert(db, reference, Kind.UPLOAD, digest, games, BotState.TRIAL)
        state = BotState.ACTIVE if known[0].state is BotState.ACTIVE else BotState.TRIAL
        db.execute(
            "UPDATE versions SET state = ?, created = ?, verdict = '' WHERE bot = ? AND digest = ?",
            *(state.value, time.time(), reference.bot, digest),
        )
        return find(db, Reference(reference.owner, reference.name, known[0].number))


def end_trial(db: Database, tried: Version, games: Sequence[str], reason: str, output: str) -> None:
    """With no `reason` against it, the version takes over, unless a later one has done so meanwhile."""
    with db.transaction():
        still_on_trial = versions(db, "bot = ? AND version = ? AND state = 'trial'", tried.bot, tried.number)
        if not still_on_trial:
            return
        overtaken = versions(db, "bot = ? AND state = 'active' AND created > ?", tried.bot, still_on_trial[0].submitted)
        state = BotState.REJECTED if reason else BotState.REPLACED if overtaken else BotState.ACTIVE
        if state is BotState.ACTIVE:
            db.execute("UPDATE versions SET state = 'replaced' WHERE bot = ? AND state = 'active'", tried.bot)
        db.execute(
            "UPDATE versions SET state = ?, games = ?, verdict = ?, trial_log = ? WHERE bot = ? AND version = ?",
            *(state.value, json.dumps(list(games)), reason, output, tried.bot, tried.number),
        )
        _update_ladder(db)


def trial_report(db: Database, version: Version) -> tuple[str, str]:
    """Why it was rejected, if it was, and what it printed."""
    ((reason, output),) = db.rows(
        "SELECT verdict, trial_log FROM versions WHERE bot = ? AND version = ?", version.bot, version.number
    )
    return reason, output


def add_dial_in(db: Database, reference: Reference, games: Sequence[str]) -> Version:
    """A name that dials in is one version for ever, so hanging up never sheds a rating."""
    with db.transaction():
        if versions(db, "bot = ? AND kind = 'upload' AND state IN ('active', 'trial')", reference.bot):
            raise Refusal(
                grpc.StatusCode.ALREADY_EXISTS,
                f"{reference.bot} is an uploaded bot. Dial in under another name, or retire it first.",
            )
        check_room(db, reference)
        if not db.execute(
            "UPDATE versions SET state = 'active', games = ? WHERE bot = ? AND kind = 'dial-in'",
            *(json.dumps(list(games)), reference.bot),
        ):
            _insert(db, reference, Kind.DIAL_IN, "", games, BotState.ACTIVE)
        _update_ladder(db)
        return versions(db, "bot = ? AND kind = 'dial-in'", reference.bot)[0]


def retire(db: Database, reference: Reference) -> Version:
    with db.transaction():
        find(db, reference)
        if reference.version is not None:
            raise ArenaError(f"A bot is retired whole. Name it with no version: {reference.bot}.")
        db.execute("UPDATE versions SET state = 'retired' WHERE bot = ? AND state != 'rejected'", reference.bot)
        _update_ladder(db)
        return find(db, reference)


def _insert(
    db: Database, reference: Reference, kind: Kind, digest: str, games: Sequence[str], state: BotState
) -> Version:
    number = db.value("SELECT count(*) + 1 FROM versions WHERE bot = ?", reference.bot)
    db.execute(
        f"INSERT INTO versions ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        *(
            reference.bot,
            number,
            reference.owner,
            kind.value,
            digest,
            json.dumps(list(games)),
            state.value,
            time.time(),
        ),
    )
    return find(db, Reference(reference.owner, reference.name, number))


def _update_ladder(db: Database) -> None:
    ladder.set_pool(db, [version.entrant(db) for version in in_state(db, BotState.ACTIVE)], house=False)
