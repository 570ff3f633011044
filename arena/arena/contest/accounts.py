"""People's tokens and sign-in links. These steps check no caller's rights: they are for one who has the data folder."""

import unicodedata
from dataclasses import replace
from typing import NamedTuple

from arena.contest import access_codes
from arena.contest.names import MAX_NAME, valid_name
from arena.contest.refusals import NameTaken, NotFound
from arena_engine.errors import ArenaError, quoted, suggest
from arena_tournaments.store import access_codes as stored_codes
from arena_tournaments.store import people
from arena_tournaments.store.access_codes import CodeKind
from arena_tournaments.store.database import Database
from arena_tournaments.store.people import Person, Role


class Credentials(NamedTuple):
    """Only hashes are stored, so these can be shown just once."""

    person: Person
    token: str
    link: str


def add(db: Database, name: str, organiser: bool = False, assistant: bool = False) -> str:
    """The token of a new person, in a team of one. Someone whose token was revoked keeps their team."""
    name = valid_name(name, "an account")
    with db.transaction():
        for person in people.listed(db):
            if person.id.casefold() == name.casefold() and (person.id != name or not person.revoked):
                remedy = (
                    "Its token is revoked. To give it a new one, add it with that very spelling."
                    if person.revoked
                    else "To replace its token, `arena token revoke` it and add it again."
                )
                raise ArenaError(f"There is an account named {quoted(person.id)} already. {remedy}")
        known = people.with_id(db, name)
        if not known and (team := team_spelt_like(db, name)):
            raise NameTaken(f"There is a team named {quoted(team)} already. Give another name.")
        role = Role.ORGANISER if organiser else Role.ASSISTANT if assistant else Role.ENTRANT
        people.save(db, replace(known or Person(name, name, name), role=role))
        return new_token(db, name)


def new_token(db: Database, id: str) -> str:
    people.set_token(db, id, access_codes.hashed(token := access_codes.new_secret("arena")))
    return token


def admit(db: Database, person: Person) -> Credentials:
    """Stores the person, with a new token and a new link."""
    with db.transaction():
        people.save(db, person)
        token, link = new_token(db, person.id), access_codes.issue_link(db, CodeKind.LINK, person.id)
        return Credentials(replace(person, revoked=False), token, link)


def revoke(db: Database, id: str) -> None:
    """Ends the person's token, link and sessions, and their team's invitation, which they may have seen."""
    with db.transaction():
        person = find(db, id)
        people.set_token(db, person.id, None)
        stored_codes.remove_all(db, CodeKind.LINK, person.id)
        stored_codes.remove_all(db, CodeKind.SESSION, person.id)
        stored_codes.remove_all(db, CodeKind.INVITATION, person.team)


def listed(db: Database) -> list[Person]:
    return people.listed(db)


def has_organiser(db: Database) -> bool:
    return any(person.organiser and not person.revoked for person in listed(db))


def find(db: Database, text: str) -> Person:
    """By id, or else by an address or a name that is one person's alone."""
    text = unicodedata.normalize("NFC", text.strip())
    everyone = {person.id: person for person in listed(db)}
    if text in everyone:
        return everyone[text]
    alike = [
        each for each in everyone.values() if text and text.casefold() in (each.email.casefold(), each.name.casefold())
    ]
    if len(alike) > 1:
        raise ArenaError(f"{quoted(text)} could be {' or '.join(quoted(each.id) for each in alike[:5])}. Give the id.")
    if not alike:
        raise NotFound(f"There is no account named {quoted(text)}. {suggest(text[:MAX_NAME], everyone)}")
    return alike[0]


def find_team(db: Database, name: str) -> str:
    if name not in (teams := people.teams(db)):
        raise NotFound(f"There is no team named {quoted(name)}. {suggest(name[:MAX_NAME], teams)}")
    return name


def team_spelt_like(db: Database, name: str) -> str | None:
    """No two teams differ only in case."""
    return next((team for team in people.teams(db) if team.casefold() == name.casefold()), None)


def holder_of(db: Database, token: str) -> Person | None:
    return people.with_token(db, access_codes.hashed(token))
