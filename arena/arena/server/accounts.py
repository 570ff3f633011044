"""Accounts and their tokens. Only a token's hash is stored."""

import hashlib
import secrets
import time
import unicodedata
from dataclasses import dataclass
from typing import Final

from arena_engine.errors import ArenaError, quoted, suggest
from arena_tournaments.model.text import is_name
from arena_tournaments.store.database import Database

MAX_NAME: Final = 64


@dataclass(frozen=True)
class Account:
    name: str
    organiser: bool
    revoked: bool = False

    def acts_for(self, owner: str | None) -> bool:
        return self.organiser or self.name == owner


def valid_name(name: str, what: str) -> str:
    """An account's or a bot's name, in the one spelling that is stored."""
    name = unicodedata.normalize("NFC", name.strip())
    if len(name) > MAX_NAME or not is_name(name) or "@" in name:
        raise ArenaError(
            f"{quoted(name)} cannot be the name of {what}. Use 1 to {MAX_NAME} printable characters, with no / or @."
        )
    return name


def add(db: Database, name: str, organiser: bool = False) -> str:
    """A new token. An account whose token was revoked keeps its bots."""
    name = valid_name(name, "an account")
    token = f"arena_{secrets.token_hex(20)}"
    with db.transaction():
        for account in listed(db):
            if account.name.casefold() == name.casefold() and (account.name != name or not account.revoked):
                raise ArenaError(
                    f"There is an account named {quoted(account.name)} already. "
                    "To replace its token, `arena token revoke` it and add it again."
                )
        db.execute(
            "INSERT INTO accounts (name, organiser, token_hash, created) VALUES (?, ?, ?, ?) "
            "ON CONFLICT (name) DO UPDATE SET organiser = excluded.organiser, token_hash = excluded.token_hash",
            *(name, organiser, _hash(token), time.time()),
        )
    return token


def revoke(db: Database, name: str) -> None:
    db.execute("UPDATE accounts SET token_hash = NULL WHERE name = ?", find(db, name).name)


def listed(db: Database) -> list[Account]:
    rows = db.rows("SELECT name, organiser, token_hash IS NULL FROM accounts ORDER BY name")
    return [Account(name, bool(organiser), bool(revoked)) for name, organiser, revoked in rows]


def find(db: Database, name: str) -> Account:
    accounts = {account.name: account for account in listed(db)}
    if account := accounts.get(unicodedata.normalize("NFC", name.strip())):
        return account
    raise ArenaError(f"There is no account named {quoted(name)}. {suggest(name[:MAX_NAME], accounts)}")


def holder_of(db: Database, token: str) -> Account | None:
    rows = db.rows("SELECT name, organiser FROM accounts WHERE token_hash = ?", _hash(token))
    return Account(rows[0][0], bool(rows[0][1])) if rows else None


def _hash(token: str) -> bytes:
    """A token is 160 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(token.encode(errors="replace")).digest()
