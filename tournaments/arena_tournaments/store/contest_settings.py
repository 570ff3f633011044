"""What is set once for a whole contest, as text by name."""

from typing import Literal

from arena_tournaments.store.database import Database

Name = Literal[
    "deadline", "practice", "about", "team_size", "url", "listening_url", "base_path", "cookie_key", "erasing"
]


def read(db: Database, name: Name) -> str | None:
    value: str | None = db.value("SELECT value FROM settings WHERE name = ?", name)
    return value


def write(db: Database, name: Name, value: str | None) -> None:
    if value is None:
        db.execute("DELETE FROM settings WHERE name = ?", name)
    else:
        db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", name, value)
