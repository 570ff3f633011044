"""What the organiser sets for the whole contest, besides its deadline."""

from typing import Final, NamedTuple
from urllib.parse import urlsplit

from arena.contest import access_codes, audit, entries, small_install
from arena.contest.context import Contest
from arena.contest.rights import Caller
from arena_engine.errors import ArenaError, quoted
from arena_tournaments.store import contest_settings
from arena_tournaments.store.database import Database

MAX_ABOUT_BYTES: Final = 64 * 1024
DEFAULT_TEAM_SIZE: Final = 4
MAX_TEAM_SIZE: Final = 100


class Settings(NamedTuple):
    # The front page's Markdown.
    about: str
    # Where people reach the pages. Links begin with it.
    url: str
    practice: bool
    # How many may join one team by a link.
    team_size: int


def read(db: Database) -> Settings:
    return Settings(
        contest_settings.read(db, "about") or "",
        access_codes.url(db),
        entries.allows_practice(db),
        int(contest_settings.read(db, "team_size") or DEFAULT_TEAM_SIZE),
    )


def given_url(db: Database) -> str:
    """Empty unless the organiser has said where the pages are."""
    return contest_settings.read(db, "url") or ""


def wheel_url(contest: Contest) -> str:
    """From where pip installs the small package. Empty if the server has no pages."""
    return access_codes.url(contest.db) + small_install.PATH if contest.has_pages else ""


def change(
    db: Database,
    caller: Caller,
    about: str | None = None,
    url: str | None = None,
    practice: bool | None = None,
    team_size: int | None = None,
) -> Settings:
    """None leaves a setting as it is. An empty `url` goes back to the address on which the server listens."""
    caller.organiser()
    with db.transaction():
        if about is not None:
            if len(about.encode()) > MAX_ABOUT_BYTES:
                raise ArenaError(f"The front page's text is over the limit of {MAX_ABOUT_BYTES // 1024} KiB.")
            contest_settings.write(db, "about", about)
        if url is not None:
            contest_settings.write(db, "url", url and _valid_url(url))
        if practice is not None:
            contest_settings.write(db, "practice", "allowed" if practice else None)
        if team_size is not None:
            if not 1 <= team_size <= MAX_TEAM_SIZE:
                raise ArenaError(f"A team's size is 1 to {MAX_TEAM_SIZE}, not {team_size}.")
            contest_settings.write(db, "team_size", str(team_size))
        given = {"url": url, "practice": practice, "team size": team_size}
        changes = [f"{name}: {value}" for name, value in given.items() if value is not None]
        if changes := changes + ["the front page"] * (about is not None):
            audit.record(db, caller, "changed settings", detail=", ".join(changes))
        return read(db)


def _valid_url(text: str) -> str:
    try:
        parts = urlsplit(text := text.strip().rstrip("/"))
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.netloc or not text.isprintable() or set(text) & set(" ?#"):
        raise ArenaError(f"{quoted(text)} is not the address of the pages. Write it like https://arena.example.org.")
    return text
