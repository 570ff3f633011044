"""A contest's people and teams, and the bot that each team chose for a final."""

import time
from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum

from arena_tournaments.store.database import Database


class Role(StrEnum):
    ENTRANT = "entrant"
    ASSISTANT = "assistant"
    ORGANISER = "organiser"


@dataclass(frozen=True)
class Person:
    id: str
    name: str
    team: str
    email: str = ""
    role: Role = Role.ENTRANT
    # Whether a class list brought them, so that a later one can miss them.
    on_roster: bool = False
    revoked: bool = False

    @property
    def organiser(self) -> bool:
        return self.role is Role.ORGANISER

    @property
    def assistant(self) -> bool:
        return self.role is Role.ASSISTANT

    @property
    def is_staff(self) -> bool:
        return self.role is not Role.ENTRANT


def save(db: Database, person: Person) -> None:
    """Adds or changes the person, and adds their team if it is new. Their token stays as it is."""
    with db.transaction():
        db.execute("INSERT OR IGNORE INTO teams (name, created) VALUES (?, ?)", person.team, time.time())
        query = "INSERT INTO moves SELECT id, ?, team FROM people WHERE id = ? AND team != ?"
        db.execute(query, time.time(), person.id, person.team)
        db.execute(
            "INSERT INTO people (id, name, team, email, role, on_roster, created) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) "
            "ON CONFLICT (id) DO UPDATE SET name = ?2, team = ?3, email = ?4, role = ?5, on_roster = ?6",
            *(person.id, person.name, person.team, person.email, person.role.value, person.on_roster, time.time()),
        )


def set_token(db: Database, id: str, token_hash: bytes | None) -> None:
    db.execute("UPDATE people SET token_hash = ? WHERE id = ?", token_hash, id)


def listed(db: Database) -> list[Person]:
    return _select(db, "1")


def count(db: Database) -> int:
    return int(db.value("SELECT count(*) FROM people"))


def members(db: Database, team: str) -> list[Person]:
    return _select(db, "team = ? AND token_hash IS NOT NULL", team)


def with_id(db: Database, id: str) -> Person | None:
    return next(iter(_select(db, "id = ?", id)), None)


def with_token(db: Database, token_hash: bytes) -> Person | None:
    return next(iter(_select(db, "token_hash = ?", token_hash)), None)


def teams(db: Database) -> list[str]:
    return [name for (name,) in db.rows("SELECT name FROM teams ORDER BY name")]


def entrant_teams(db: Database) -> list[str]:
    """All but those that have only staff in them."""
    query = """
        SELECT teams.name FROM teams LEFT JOIN people ON team = teams.name GROUP BY teams.name
        HAVING min(coalesce(role, 'entrant') != 'entrant') = 0 ORDER BY teams.name
    """
    return [name for (name,) in db.rows(query)]


def moves(db: Database) -> dict[str, list[tuple[float, str]]]:
    """For each person who was moved: when, and out of which team, earliest first."""
    found = defaultdict(list)
    for person, at, team in db.rows("SELECT person, time, from_team FROM moves ORDER BY time"):
        found[person].append((at, team))
    return found


def extensions(db: Database) -> dict[str, float]:
    """The teams that have a deadline of their own for the final."""
    return dict(db.rows("SELECT name, extension FROM teams WHERE extension IS NOT NULL ORDER BY name"))


def set_extension(db: Database, team: str, until: float | None) -> None:
    db.execute("UPDATE teams SET extension = ? WHERE name = ?", until, team)


def choices_made(db: Database) -> dict[str, list[tuple[float, tuple[str, int | None]]]]:
    """For each team, the time of each of its choices, and the choice, earliest first."""
    found = defaultdict(list)
    for team, at, bot, version in db.rows("SELECT team, time, bot, version FROM choices ORDER BY time"):
        found[team].append((at, (bot, version)))
    return found


def choices(db: Database) -> set[tuple[str, int | None]]:
    """Each chosen bot, with its version if the team pinned one."""
    return set(db.rows("SELECT chosen_bot, chosen_version FROM teams WHERE chosen_bot IS NOT NULL"))


def set_choice(db: Database, team: str, bot: str, version: int | None) -> None:
    with db.transaction():
        db.execute("UPDATE teams SET chosen_bot = ?, chosen_version = ? WHERE name = ?", bot, version, team)
        db.execute("INSERT INTO choices VALUES (?, ?, ?, ?)", team, time.time(), bot, version)


def _select(db: Database, where: str, *values: object) -> list[Person]:
    columns = "id, name, team, email, role, on_roster, token_hash IS NULL"
    return [
        Person(id, name, team, email, Role(role), bool(on_roster), bool(revoked))
        for id, name, team, email, role, on_roster, revoked in db.rows(
            f"SELECT {columns} FROM people WHERE {where} ORDER BY id", *values
        )
    ]
