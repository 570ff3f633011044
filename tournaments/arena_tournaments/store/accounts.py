"""A contest's accounts, the bot that each chose for a final, and the deadline."""

import time
from dataclasses import dataclass

from arena_tournaments.store.database import Database


@dataclass(frozen=True)
class Account:
    name: str
    organiser: bool
    revoked: bool = False


def save(db: Database, name: str, organiser: bool, token_hash: bytes) -> None:
    """Adds the account, or gives an existing one this role and token."""
    db.execute(
        "INSERT INTO accounts (name, organiser, token_hash, created) VALUES (?, ?, ?, ?) "
        "ON CONFLICT (name) DO UPDATE SET organiser = excluded.organiser, token_hash = excluded.token_hash",
        *(name, organiser, token_hash, time.time()),
    )


def clear_token(db: Database, name: str) -> None:
    db.execute("UPDATE accounts SET token_hash = NULL WHERE name = ?", name)


def listed(db: Database) -> list[Account]:
    rows = db.rows("SELECT name, organiser, token_hash IS NULL FROM accounts ORDER BY name")
    return [Account(name, bool(organiser), bool(revoked)) for name, organiser, revoked in rows]


def with_token(db: Database, token_hash: bytes) -> Account | None:
    rows = db.rows("SELECT name, organiser FROM accounts WHERE token_hash = ?", token_hash)
    return Account(rows[0][0], bool(rows[0][1])) if rows else None


def choices(db: Database) -> set[tuple[str, int | None]]:
    """Each chosen bot, with its version if the owner pinned one."""
    return set(db.rows("SELECT chosen_bot, chosen_version FROM accounts WHERE chosen_bot IS NOT NULL"))


def set_choice(db: Database, owner: str, bot: str, version: int | None) -> None:
    db.execute("UPDATE accounts SET chosen_bot = ?, chosen_version = ? WHERE name = ?", bot, version, owner)


def deadline(db: Database) -> float | None:
    value = db.value("SELECT value FROM settings WHERE name = 'deadline'")
    return None if value is None else float(value)


def set_deadline(db: Database, when: float | None) -> None:
    if when is None:
        db.execute("DELETE FROM settings WHERE name = 'deadline'")
    else:
        db.execute("INSERT OR REPLACE INTO settings VALUES ('deadline', ?)", repr(when))
