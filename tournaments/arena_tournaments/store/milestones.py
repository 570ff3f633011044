"""Milestones, their extensions and the attempts at them. They are in no tournament, so no table or page meets them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass
from itertools import groupby
from typing import Final, NamedTuple

from arena_engine import Setup
from arena_tournaments.model.keys import Key
from arena_tournaments.model.matches import PlayedMatch
from arena_tournaments.model.settings import TimeLimits
from arena_tournaments.ratings.marks import Mark
from arena_tournaments.store import unrated_matches
from arena_tournaments.store.database import Database
from arena_tournaments.store.recorder import capped_log

_PAGE_DEALS: Final = 50


@dataclass(frozen=True)
class Milestone:
    """A milestone without its keys."""

    id: int
    name: str
    setup: Setup
    opponent: str
    # None for a house bot.
    opponent_version: int | None
    target: float
    due: float
    deals: int
    limits: TimeLimits
    deals_were_read: bool = False


class Attempt(NamedTuple):
    """One bot's files on a milestone's secret deals, or on its practice deals."""

    milestone: int
    digest: str
    is_practice: bool


def add(db: Database, new: Milestone) -> Milestone:
    """Its keys are drawn here, and its id is the store's."""
    with db.transaction():
        db.execute(
            "INSERT INTO milestones VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
            *(new.name, unrated_matches.setup_text(new.setup), new.opponent, new.opponent_version, new.target),
            *(new.due, new.deals, json.dumps(astuple(new.limits)), Key.new().secret, Key.new().secret),
        )
        return next(each for each in listed(db) if each.name == new.name)


def remove(db: Database, id: int) -> None:
    with db.transaction():
        for (attempt,) in db.rows("SELECT id FROM attempts WHERE milestone = ?", id):
            _remove_attempt(db, attempt)
        db.execute("DELETE FROM milestone_extensions WHERE milestone = ?", id)
        db.execute("DELETE FROM milestones WHERE id = ?", id)


def listed(db: Database) -> list[Milestone]:
    """The first to be due comes first."""
    columns = "id, name, setup, opponent, opponent_version, target, due, deals, limits, deals_were_read"
    return [
        Milestone(
            *(id, name, unrated_matches.read_setup(db, setup), opponent, version, target, due, deals),
            *(TimeLimits(*json.loads(limits)), bool(were_read)),
        )
        for id, name, setup, opponent, version, target, due, deals, limits, were_read in db.rows(
            f"SELECT {columns} FROM milestones ORDER BY due, id"
        )
    ]


def key_of(db: Database, attempt: Attempt) -> Key:
    column = "practice_key" if attempt.is_practice else "key"
    return Key(db.value(f"SELECT {column} FROM milestones WHERE id = ?", attempt.milestone))


def set_due(db: Database, id: int, due: float) -> None:
    db.execute("UPDATE milestones SET due = ? WHERE id = ?", due, id)


def note_deals_read(db: Database, id: int) -> None:
    db.execute("UPDATE milestones SET deals_were_read = 1 WHERE id = ?", id)


def extensions(db: Database, id: int) -> dict[str, float]:
    """By team."""
    return dict(db.rows("SELECT team, due FROM milestone_extensions WHERE milestone = ? ORDER BY team", id))


def set_extension(db: Database, id: int, team: str, due: float | None) -> None:
    if due is None:
        db.execute("DELETE FROM milestone_extensions WHERE milestone = ? AND team = ?", id, team)
    else:
        db.execute("INSERT OR REPLACE INTO milestone_extensions VALUES (?, ?, ?)", id, team, due)


def marks(db: Database, id: int) -> dict[Attempt, Mark]:
    """Of the attempts that have had all their deals."""
    rows = db.rows("SELECT digest, practice, mark FROM attempts WHERE milestone = ? AND mark IS NOT NULL", id)
    return {Attempt(id, digest, bool(practice)): Mark(**json.loads(mark)) for digest, practice, mark in rows}


def finish(db: Database, attempt: Attempt, mark: Mark) -> None:
    db.execute("UPDATE attempts SET mark = ? WHERE id = ?", json.dumps(mark._asdict()), _id_of(db, attempt))


def begin(db: Database, attempt: Attempt) -> set[int]:
    """Gives the numbers of the deals that it has had already."""
    db.execute("INSERT OR IGNORE INTO attempts VALUES (NULL, ?, ?, ?, NULL)", *attempt)
    return {deal for (deal,) in db.rows("SELECT deal FROM attempt_deals WHERE attempt = ?", _id_of(db, attempt))}


def keep(db: Database, attempt: Attempt, played: Sequence[PlayedMatch], output: str) -> None:
    """Stores whole deals. An attempt that was removed meanwhile stays removed."""
    with db.transaction():
        if (id := _id_of(db, attempt)) is None:
            return
        for deal, rotations in groupby(played, lambda match: match.deal):
            db.execute("INSERT INTO attempt_deals VALUES (?, ?, ?)", id, deal, unrated_matches.matches_text(rotations))
        if output:
            log = capped_log(output_of(db, attempt) + output)
            db.execute("INSERT OR REPLACE INTO attempt_logs VALUES (?, ?)", id, log)


def output_of(db: Database, attempt: Attempt) -> str:
    return db.value("SELECT output FROM attempt_logs WHERE attempt = ?", _id_of(db, attempt)) or ""


def matches_of(db: Database, attempt: Attempt) -> Iterator[PlayedMatch]:
    """In order. It reads a page at a time, so a slow reader holds up no writer and may change threads."""
    query = "SELECT deal, matches FROM attempt_deals WHERE attempt = ? AND deal > ? ORDER BY deal LIMIT ?"
    id, after = _id_of(db, attempt), -1
    while rows := db.rows(query, id, after, _PAGE_DEALS):
        yield from (match for _, text in rows for match in unrated_matches.read_matches(text))
        after = rows[-1][0]


def practice_attempts(db: Database) -> set[Attempt]:
    rows = db.rows("SELECT milestone, digest FROM attempts WHERE practice")
    return {Attempt(milestone, digest, True) for milestone, digest in rows}


def remove_attempt(db: Database, attempt: Attempt) -> None:
    _remove_attempt(db, _id_of(db, attempt))


def remove_attempts_of(db: Database, digest: str) -> None:
    for (id,) in db.rows("SELECT id FROM attempts WHERE digest = ?", digest):
        _remove_attempt(db, id)


def _remove_attempt(db: Database, id: int | None) -> None:
    with db.transaction():
        for table in ("attempt_deals", "attempt_logs"):
            db.execute(f"DELETE FROM {table} WHERE attempt = ?", id)
        db.execute("DELETE FROM attempts WHERE id = ?", id)


def _id_of(db: Database, attempt: Attempt) -> int | None:
    id: int | None = db.value("SELECT id FROM attempts WHERE (milestone, digest, practice) = (?, ?, ?)", *attempt)
    return id
