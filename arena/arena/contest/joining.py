"""An open contest: its join link makes a team, and a team's invitation adds someone to that team."""

import secrets
import time
import unicodedata

from arena.contest import access_codes, accounts, audit, entries, settings
from arena.contest.accounts import Credentials
from arena.contest.names import valid_name
from arena.contest.refusals import Forbidden, NameTaken, NotNow, OverLimit, WrongSecret
from arena.contest.rights import Caller
from arena_engine.errors import ArenaError, quoted
from arena_tournaments.model.text import is_name
from arena_tournaments.readers.roster import MAX_CELL, MAX_PEOPLE
from arena_tournaments.store import access_codes as stored
from arena_tournaments.store import people
from arena_tournaments.store.access_codes import CodeKind
from arena_tournaments.store.database import Database
from arena_tournaments.store.people import Person


def is_open(db: Database) -> bool:
    return stored.exists(db, CodeKind.JOIN)


def set_open(db: Database, caller: Caller, wanted: bool) -> str:
    """Gives a new join link, which replaces the last. Closing ends it and every team's invitation."""
    caller.organiser()
    with db.transaction():
        audit.record(db, caller, "made a join link" if wanted else "closed joining")
        if wanted:
            return access_codes.issue_link(db, CodeKind.JOIN, "")
        stored.remove_all(db, CodeKind.JOIN)
        stored.remove_all(db, CodeKind.INVITATION)
        return ""


def invite(db: Database, caller: Caller, team: str = "") -> str:
    """A link into the team, which replaces its last."""
    with db.transaction():
        team = caller.own_team(db, team)
        if not is_open(db):
            raise NotNow("In this contest the organiser makes the teams.")
        _check_room(db, team)
        audit.record(db, caller, "made an invitation", team)
        return access_codes.issue_link(db, CodeKind.INVITATION, team)


def invited_team(db: Database, pasted: str) -> str | None:
    """The team of an invitation, or None for the join link."""
    secret = access_codes.secret_in(pasted)
    team = access_codes.holder_of(db, CodeKind.INVITATION, secret)
    if not is_open(db) or (team is None and access_codes.holder_of(db, CodeKind.JOIN, secret) is None):
        raise WrongSecret("That link is unknown, or has expired or been replaced. Ask its sender for a new one.")
    return team


def join(db: Database, pasted: str, name: str, email: str = "", new_team: str = "") -> Credentials:
    with db.transaction():
        team = invited_team(db, pasted)
        name, email = _valid_text(name, "your name"), email.strip() and _valid_text(email, "an address")
        if email and "@" not in email:
            raise ArenaError(f"{quoted(email)} is not an email address.")
        if team is None:
            team = valid_name(new_team, "a team")
            if taken := accounts.team_spelt_like(db, team):
                raise NameTaken(f"There is a team named {quoted(taken)}. Pick another name, or ask it to invite you.")
        _check_room(db, team)
        if people.count(db) >= MAX_PEOPLE:
            raise OverLimit(f"The contest has {MAX_PEOPLE:,} people, which is the limit.")
        person = Person(f"joined-{secrets.token_hex(6)}", name, team, email)
        entries.submission(db, Caller(person), time.time())
        audit.record(db, Caller(person), "joined", team)
        return accounts.admit(db, person)


def _check_room(db: Database, team: str) -> None:
    members, most = people.members(db, team), settings.read(db).team_size
    if any(member.is_staff for member in members):
        raise Forbidden("Nobody can join an organiser's or an assistant's team by a link.")
    if len(members) >= most:
        raise OverLimit(f"{team} is full: the limit for a team is {most}.")


def _valid_text(text: str, what: str) -> str:
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    if len(text) > MAX_CELL or not is_name(text.replace("/", "-")):
        raise ArenaError(f"{quoted(text)} cannot be {what}. Use 1 to {MAX_CELL} printable characters.")
    return text
