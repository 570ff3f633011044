"""A browser's sessions, and replacing a link or a token that was lost."""

from typing import Final

from arena.contest import access_codes, accounts, audit
from arena.contest.accounts import Credentials
from arena.contest.refusals import Forbidden, NotSignedIn, WrongSecret
from arena.contest.rights import Caller
from arena_tournaments.store import access_codes as stored
from arena_tournaments.store import people
from arena_tournaments.store.access_codes import CodeKind
from arena_tournaments.store.database import Database
from arena_tournaments.store.people import Person

# A front makes whoever sent a wrong secret wait this long.
WRONG_SECRET_SECONDS: Final = 0.5


def identify(db: Database, pasted: str) -> Person:
    """The holder of a sign-in link, or of a token."""
    secret = access_codes.secret_in(pasted)
    if not (person := _holder(db, CodeKind.LINK, secret) or accounts.holder_of(db, secret)):
        raise WrongSecret("That link is unknown, or has expired or been replaced. Ask the organiser for a new one.")
    return person


def open_session(db: Database, person: Person) -> str:
    return access_codes.issue(db, CodeKind.SESSION, person.id)


def caller_of(db: Database, session: str) -> Caller:
    """A visitor, if the session has ended."""
    return Caller(_holder(db, CodeKind.SESSION, session) if session else None)


def close_session(db: Database, session: str) -> None:
    stored.remove(db, access_codes.hashed(session))


def replace_link(db: Database, caller: Caller, who: str = "") -> Credentials:
    """A new link and token. The person's earlier ones and their sessions end; their team-mates' do not."""
    with db.transaction():
        person = _own(db, caller, who)
        accounts.revoke(db, person.id)
        audit.record(db, caller, "replaced a link", person.team, person.id)
        return accounts.admit(db, person)


def replace_token(db: Database, caller: Caller, who: str = "") -> Credentials:
    """The link and the sessions stay."""
    with db.transaction():
        if (person := _own(db, caller, who)).revoked:
            raise Forbidden(f"{person.id} was removed, and needs a new link too.")
        audit.record(db, caller, "replaced a token", person.team, person.id)
        return Credentials(person, accounts.new_token(db, person.id), "")


def _own(db: Database, caller: Caller, who: str) -> Person:
    own = caller.signed_in()
    if who and caller.is_organiser:
        return accounts.find(db, who)
    if who not in ("", own.id):
        raise Forbidden("Only the organiser may replace another person's link.")
    # Read again, so that a request which was under way cannot undo a removal or a move.
    if not (person := people.with_id(db, own.id)) or person.revoked:
        raise NotSignedIn("Name the person whose link it is.")
    return person


def _holder(db: Database, kind: CodeKind, secret: str) -> Person | None:
    id = access_codes.holder_of(db, kind, secret)
    person = None if id is None else people.with_id(db, id)
    return person if person and not person.revoked else None
