"""Challenges and their matches. They are kept apart from the tournaments, so no table or public page can meet them."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from arena_engine import Setup
from arena_tournaments.model.matches import PlayedMatch
from arena_tournaments.store import unrated_matches
from arena_tournaments.store.database import Database


@dataclass(frozen=True)
class Challenge:
    id: int
    team: str
    bot: str
    version: int
    rival: str
    # None for a house bot.
    rival_version: int | None
    setup: Setup
    deals: int
    created: float
    # None until it is over.
    matches: list[PlayedMatch] | None

    @property
    def label(self) -> str:
        return f"{self.bot} v{self.version}"

    @property
    def rival_label(self) -> str:
        return self.rival if self.rival_version is None else f"{self.rival} v{self.rival_version}"


def add(
    db: Database, team: str, bot: tuple[str, int], rival: tuple[str, int | None], setup: Setup, deals: int
) -> Challenge:
    with db.transaction():
        db.execute(
            "INSERT INTO challenges (team, bot, version, rival, rival_version, setup, deals, created) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            *(team, *bot, *rival, unrated_matches.setup_text(setup), deals, time.time()),
        )
        return of_team(db, team, 1)[0]


def finish(db: Database, id: int, matches: Sequence[PlayedMatch], output: str) -> None:
    db.execute(
        "UPDATE challenges SET matches = ?, output = ? WHERE id = ?", unrated_matches.matches_text(matches), output, id
    )


def drop_old(db: Database, team: str, kept: int, before: float) -> None:
    db.execute(
        "DELETE FROM challenges WHERE created < ? AND id IN "
        "(SELECT id FROM challenges WHERE team = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
        *(before, team, kept),
    )


def find(db: Database, id: int) -> Challenge | None:
    return next(iter(_select(db, "id = ?", id)), None)


def of_team(db: Database, team: str, count: int) -> list[Challenge]:
    """Newest first."""
    return _select(db, "team = ? ORDER BY id DESC LIMIT ?", team, count)


def oldest_unplayed(db: Database, count: int) -> list[Challenge]:
    return _select(db, "matches IS NULL ORDER BY id LIMIT ?", count)


def times_since(db: Database, team: str, since: float) -> list[float]:
    rows = db.rows("SELECT created FROM challenges WHERE team = ? AND created > ? ORDER BY id", team, since)
    return [created for (created,) in rows]


def output(db: Database, id: int) -> str:
    return db.value("SELECT output FROM challenges WHERE id = ?", id) or ""


def _select(db: Database, where: str, *values: object) -> list[Challenge]:
    columns = "id, team, bot, version, rival, rival_version, setup, deals, created, matches"
    return [
        Challenge(
            *(id, team, bot, version, rival, rival_version),
            *(
                unrated_matches.read_setup(db, setup),
                deals,
                created,
                None if matches is None else unrated_matches.read_matches(matches),
            ),
        )
        for id, team, bot, version, rival, rival_version, setup, deals, created, matches in db.rows(
            f"SELECT {columns} FROM challenges WHERE {where}", *values
        )
    ]
