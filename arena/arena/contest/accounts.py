"""Accounts and their tokens. Only a token's hash is stored. Whoever can open the data folder may manage them."""

import hashlib
import secrets
import unicodedata

from arena.contest.names import MAX_NAME, valid_name
from arena_engine.errors import ArenaError, quoted, suggest
from arena_tournaments.store import accounts as stored
from arena_tournaments.store.accounts import Account
from arena_tournaments.store.database import Database


def add(db: Database, name: str, organiser: bool = False) -> str:
    """A new token. An account whose token was revoked keeps its bots."""
    name = valid_name(name, "an account")
    token = f"arena_{secrets.token_hex(20)}"
    with db.transaction():
        for account in listed(db):
            if account.name.casefold() == name.casefold() and (account.name != name or not account.revoked):
                remedy = (
                    "Its token is revoked. To give it a new one, add it with that very spelling."
                    if account.revoked
                    else "To replace its token, `arena token revoke` it and add it again."
                )
                raise ArenaError(f"There is an account named {quoted(account.name)} already. {remedy}")
        stored.save(db, name, organiser, _hash(token))
    return token


def revoke(db: Database, name: str) -> None:
    stored.clear_token(db, find(db, name).name)


def listed(db: Database) -> list[Account]:
    return stored.listed(db)


def has_organiser(db: Database) -> bool:
    return any(account.organiser and not account.revoked for account in listed(db))


def find(db: Database, name: str) -> Account:
    accounts = {account.name: account for account in listed(db)}
    if account := accounts.get(unicodedata.normalize("NFC", name.strip())):
        return account
    raise ArenaError(f"There is no account named {quoted(name)}. {suggest(name[:MAX_NAME], accounts)}")


def holder_of(db: Database, token: str) -> Account | None:
    return stored.with_token(db, _hash(token))


def _hash(token: str) -> bytes:
    """A token is 160 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(token.encode(errors="replace")).digest()
