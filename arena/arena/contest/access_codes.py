"""Making and checking secrets that expire, and the links that carry them."""

import hashlib
import secrets
import time
from typing import Final
from urllib.parse import urlsplit

from arena_tournaments.store import access_codes as stored
from arena_tournaments.store import contest_settings
from arena_tournaments.store.access_codes import CodeKind
from arena_tournaments.store.database import Database

DAYS: Final = {CodeKind.LINK: 120, CodeKind.SESSION: 30, CodeKind.INVITATION: 14, CodeKind.JOIN: 120}
DEFAULT_URL: Final = "http://127.0.0.1:8413"
_SESSIONS_EACH: Final = 20


def new_secret(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(20)}"


def hashed(secret: str) -> bytes:
    """A secret is 160 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).digest()


def issue(db: Database, kind: CodeKind, holder: str) -> str:
    """It replaces the holder's earlier one, unless it is a session."""
    secret, most = new_secret(kind), _SESSIONS_EACH if kind is CodeKind.SESSION else 1
    stored.add(db, kind, holder, hashed(secret), time.time() + DAYS[kind] * 86400, most)
    return secret


def issue_link(db: Database, kind: CodeKind, holder: str) -> str:
    """The secret follows a #, so a browser sends it in no address, and no server or proxy can log it."""
    return f"{url(db)}/{'sign-in' if kind is CodeKind.LINK else 'join'}#{issue(db, kind, holder)}"


def secret_in(pasted: str) -> str:
    """People paste a whole link as often as its secret."""
    return pasted.rpartition("#")[2].strip()


def holder_of(db: Database, kind: CodeKind, secret: str) -> str | None:
    return stored.holder_of(db, kind, hashed(secret))


def url(db: Database) -> str:
    """Where people reach the pages."""
    given = contest_settings.read(db, "url") or contest_settings.read(db, "listening_url") or DEFAULT_URL
    base_path = contest_settings.read(db, "base_path") or ""
    return given if urlsplit(given).path else given + base_path


def note_listening_url(db: Database, address: str, base_path: str = "") -> None:
    """Links begin with it, unless the organiser has given another address."""
    contest_settings.write(db, "listening_url", address)
    contest_settings.write(db, "base_path", base_path)


def cookie_key(db: Database) -> str:
    """It is kept in the store, so that sessions outlast a restart."""
    with db.transaction():
        if not (key := contest_settings.read(db, "cookie_key")):
            contest_settings.write(db, "cookie_key", key := secrets.token_hex(32))
    return key
