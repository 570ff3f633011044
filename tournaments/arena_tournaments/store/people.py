"""A contest's people and teams, and the bot that each team chose for a final."""

import time
from dataclasses import dataclass
from enum import StrEnum

from arena_tournaments.store.database import Database


class Role(StrEnum):
    ENTRANT = "entrant"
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


def save(db: Database, person: Person) -> None:
    """Adds or changes the person, and adds their team if it is new. Their token stays as it is."""
    with db.transaction():
        db.execute("INSERT OR IGNORE INTO teams (name, created) VALUES (?, ?)", person.team, time.time())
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


def choices(db: Database) -> set[tuple[str, int | None]]:
    """Each chosen bot, with its version if the team pinned one."""
    return set(db.rows("SELECT chosen_bot, chosen_version FROM teams WHERE chosen_bot IS NOT NULL"))


def set_choice(db: Database, team: str, bot: str, version: int | None) -> None:
    db.execute("UPDATE teams SET chosen_bot = ?, chosen_version = ? WHERE name = ?", bot, version, team)


def _select(db: Database, where: str, *values: object) -> list[Person]:
    columns = "id, name, team, email, role, on_roster, token_hash IS NULL"
    return [
        Person(id, name, team, email, Role(role), bool(on_roster), bool(revoked))
        for id, name, team, email, role, on_roster, revoked in db.rows(
            f"SELECT {columns} FROM people WHERE {where} ORDER BY id", *values
        )
    ]
