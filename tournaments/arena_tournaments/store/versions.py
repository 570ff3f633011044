"""The versions of a contest's bots. Every list is in the order of their latest submissions."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Final, NamedTuple

from arena_engine import Setup
from arena_tournaments.model.entrants import Entrant, Kind
from arena_tournaments.model.matches import PlayedMatch
from arena_tournaments.store import unrated_matches
from arena_tournaments.store.database import Database

_COLUMNS: Final = "bot, version, owner, kind, digest, games, state, created, renewed, entered, passed, hidden"


class BotState(StrEnum):
    TRIAL = "trial"
    ACTIVE = "active"
    REJECTED = "rejected"
    REPLACED = "replaced"
    RETIRED = "retired"


class Submission(NamedTuple):
    """One upload or restoring of a version."""

    time: float
    person: str | None = None
    is_practice: bool = False


@dataclass(frozen=True)
class Version:
    bot: str
    number: int
    owner: str
    kind: Kind
    digest: str
    games: tuple[str, ...]
    state: BotState
    # When it was submitted first, and last.
    submitted: float
    renewed: float
    # Its latest submission that counts for a final, if one does.
    entered: float | None
    submissions: tuple[float, ...] = ()
    # Whether it has ever passed a trial.
    has_passed: bool = False
    # Whether it is the staff's secret: on no ladder, in no tournament, and known only to organisers.
    is_hidden: bool = False

    @property
    def label(self) -> str:
        return f"{self.bot} v{self.number}"

    @property
    def address(self) -> str:
        """How a request names it."""
        return f"{self.bot}@{self.number}"

    @property
    def is_upload(self) -> bool:
        """Otherwise it dials in, and the server has no files of it."""
        return self.kind is Kind.UPLOAD

    @property
    def has_files(self) -> bool:
        """An upload has none once they were erased."""
        return bool(self.digest)

    @property
    def is_practice(self) -> bool:
        return self.is_upload and self.entered is None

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


def add(
    db: Database,
    bot: str,
    owner: str,
    kind: Kind,
    digest: str,
    games: Sequence[str],
    state: BotState,
    at: float,
    hidden: bool = False,
) -> Version:
    """Stores the bot's next version. It counts for no final until it has a submission that does."""
    with db.transaction():
        number = db.value("SELECT count(*) + 1 FROM versions WHERE bot = ?", bot)
        db.execute(
            f"INSERT INTO versions ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, 0, ?)",
            *(bot, number, owner, kind.value, digest, json.dumps(list(games)), state.value, at, at, hidden),
        )
    return Version(bot, number, owner, kind, digest, tuple(games), state, at, at, None, is_hidden=hidden)


def is_hidden(db: Database, bot: str) -> bool:
    return bool(db.value("SELECT 1 FROM versions WHERE bot = ? AND hidden", bot))


def retire(db: Database, version: Version, at: float) -> None:
    with db.transaction():
        update(db, replace(version, state=BotState.RETIRED))
        db.execute("INSERT INTO retirements VALUES (?, ?, ?)", version.bot, version.number, at)


def retirements(db: Database) -> dict[tuple[str, int], list[float]]:
    """The times at which each version was retired, by its bot and number."""
    found = defaultdict(list)
    for bot, number, at in db.rows("SELECT bot, version, time FROM retirements"):
        found[bot, number].append(at)
    return found


def update(db: Database, version: Version) -> Version:
    """Stores the fields that can change. The time of its first submission never does."""
    db.execute(
        "UPDATE versions SET state = ?, games = ?, renewed = ?, entered = ?, passed = ? WHERE bot = ? AND version = ?",
        *(version.state.value, json.dumps(version.games), version.renewed, version.entered, version.has_passed),
        *(version.bot, version.number),
    )
    return version


def add_submission(db: Database, version: Version, submission: Submission) -> Version:
    """Stores it, and the version as it is given."""
    time, person, is_practice = submission
    with db.transaction():
        db.execute("INSERT INTO submissions VALUES (?, ?, ?, ?)", version.bot, version.number, time, person)
        entered = version.entered if is_practice else time
        return update(db, replace(version, renewed=time, entered=entered, submissions=(*version.submissions, time)))


def submitters(db: Database, version: Version) -> list[tuple[float, str | None]]:
    """Each submission's time, with the name of who made it if that is known."""
    query = "SELECT time, name FROM submissions LEFT JOIN people ON person = id WHERE bot = ? AND version = ?"
    return db.rows(f"{query} ORDER BY time", version.bot, version.number)


def trial_report(db: Database, version: Version) -> tuple[str, str]:
    """Why it was rejected, if it was, and what it printed."""
    ((reason, output),) = db.rows(
        "SELECT verdict, trial_log FROM versions WHERE bot = ? AND version = ?", version.bot, version.number
    )
    return reason, output


def set_trial_report(db: Database, version: Version, reason: str, output: str) -> None:
    query = "UPDATE versions SET verdict = ?, trial_log = ? WHERE bot = ? AND version = ?"
    db.execute(query, reason, output, version.bot, version.number)


def failed_match(db: Database, version: Version) -> tuple[Setup, PlayedMatch] | None:
    text = db.value("SELECT failed_match FROM versions WHERE bot = ? AND version = ?", version.bot, version.number)
    if text is None:
        return None
    setup, matches = json.loads(text)
    return unrated_matches.read_setup(db, setup), unrated_matches.read_matches(matches)[0]


def set_failed_match(db: Database, version: Version, failed: tuple[Setup, PlayedMatch] | None) -> None:
    text = failed and json.dumps([unrated_matches.setup_text(failed[0]), unrated_matches.matches_text([failed[1]])])
    db.execute("UPDATE versions SET failed_match = ? WHERE bot = ? AND version = ?", text, version.bot, version.number)


def _select(db: Database, where: str, *values: object) -> list[Version]:
    with db.transaction(writing=False):
        rows = db.rows(f"SELECT {_COLUMNS} FROM versions WHERE {where} ORDER BY renewed, version", *values)
        times = defaultdict(list)
        query = f"SELECT bot, version, time FROM versions JOIN submissions USING (bot, version) WHERE {where}"
        for bot, number, time in db.rows(f"{query} ORDER BY time", *values):
            times[bot, number].append(time)
    return [
        Version(
            *(bot, number, owner, Kind(kind), digest, tuple(json.loads(games)), BotState(state)),
            *(created, renewed, entered, tuple(times[bot, number]), bool(passed), bool(hidden)),
        )
        for bot, number, owner, kind, digest, games, state, created, renewed, entered, passed, hidden in rows
    ]
