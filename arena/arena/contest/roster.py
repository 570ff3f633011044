"""The organiser's list of people and their teams: importing a class list, moving someone, and removing them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count

from arena.contest import access_codes as codes
from arena.contest import accounts, audit
from arena.contest.accounts import Credentials
from arena.contest.names import valid_name
from arena.contest.refusals import NameTaken, NotNow
from arena.contest.rights import LOCAL_USER, Caller
from arena_engine.errors import ArenaError, quoted
from arena_tournaments.readers.roster import Listed, read_roster
from arena_tournaments.store import access_codes, people
from arena_tournaments.store.access_codes import CodeKind
from arena_tournaments.store.database import Database
from arena_tournaments.store.people import Person, Role


@dataclass
class Imported:
    """What an import did. `missing` were on an earlier list and not on this; `revoked` are on it, and stay out."""

    added: list[Credentials] = field(default_factory=list)
    moved: list[Person] = field(default_factory=list)
    missing: list[Person] = field(default_factory=list)
    revoked: list[Person] = field(default_factory=list)


def import_list(
    db: Database, caller: Caller, text: str, source: str, columns: Mapping[str, str], remove_missing: bool = False
) -> Imported:
    """All of the list, or none of it. Those who are known keep their links, and their team if the list gives none."""
    caller.organiser()
    rows, done = read_roster(text, source, columns), Imported()
    with db.transaction():
        everyone, teams = people.listed(db), _Teams(db)
        unmatched = {person.id: person for person in everyone}
        teams.reserve(row.team for row in rows)
        for row, known in _matched(rows, everyone):
            if known and unmatched.pop(known.id).is_staff:
                continue
            try:
                team = teams.named(row.team) if row.team else known.team if known else teams.fresh()
            except ArenaError as error:
                raise ArenaError(f"{source}, line {row.line}: {error}") from None
            person = Person(row.id, row.name, team, row.email, on_roster=True)
            if known:
                person = replace(
                    known,
                    name=known.name if row.name == row.id else row.name,
                    team=team,
                    email=row.email or known.email,
                    on_roster=True,
                )
            if known is None or (known.revoked and not known.on_roster):
                done.added.append(accounts.admit(db, person))
                continue
            _save(db, known, person)
            if person.revoked:
                done.revoked.append(person)
            elif team != known.team:
                done.moved.append(person)
                audit.record(db, caller, "moved a person", team, person.id)
        done.missing = [person for person in unmatched.values() if person.on_roster and not person.revoked]
        for person in done.missing if remove_missing else ():
            accounts.revoke(db, person.id)
            people.save(db, replace(person, on_roster=False))  # So that a later list can bring them back.
            audit.record(db, caller, "removed a person", person.team, person.id)
        audit.record(db, caller, "imported a class list", detail=f"{len(rows):,} listed, {len(done.added):,} new")
    return done


def listed(db: Database, caller: Caller) -> list[Person]:
    """Everyone, for the staff. For anyone else, their own team."""
    team = caller.signed_in().team
    return people.listed(db) if caller.is_staff else people.members(db, team)


def move(db: Database, caller: Caller, who: str, team: str) -> Person:
    """The team is made if it is new. Bots stay with the team that owns them."""
    caller.organiser()
    with db.transaction():
        known = accounts.find(db, who)
        team = valid_name(team, "a team")
        person = replace(known, team=accounts.team_spelt_like(db, team) or team)
        _save(db, known, person)
        audit.record(db, caller, "moved a person", person.team, person.id)
        return person


def add(db: Database, caller: Caller, name: str, role: Role) -> Credentials:
    """One person, in a team of one that has their name."""
    caller.organiser()
    with db.transaction():
        token = accounts.add(db, name, role is Role.ORGANISER, role is Role.ASSISTANT)
        person = accounts.find(db, name)
        audit.record(db, caller, f"added an {role}", person.team, person.id)
        return Credentials(person, token, codes.issue_link(db, CodeKind.LINK, person.id))


def set_role(db: Database, caller: Caller, who: str, role: Role) -> Person:
    caller.organiser()
    with db.transaction():
        known = accounts.find(db, who)
        if role is not Role.ORGANISER:
            check_another_organiser(db, known)
        people.save(db, person := replace(known, role=role))
        audit.record(db, caller, f"made an {role}", person.team, person.id)
        return person


def role_named(text: str) -> Role:
    try:
        return Role(text.strip().lower())
    except ValueError:
        raise ArenaError(f"{quoted(text)} is not a role. The roles are {', '.join(Role)}.") from None


def check_another_organiser(db: Database, leaving: Person) -> None:
    organisers = [each.id for each in people.listed(db) if each.organiser and not each.revoked]
    if organisers == [leaving.id]:
        raise NotNow(f"{leaving.name} is the only organiser. Add another first.")


def remove(db: Database, caller: Caller, who: str) -> Person:
    caller.organiser()
    with db.transaction():
        person = accounts.find(db, who)
        if caller is not LOCAL_USER:  # One who has the data folder can make another.
            check_another_organiser(db, person)
        accounts.revoke(db, person.id)
        audit.record(db, caller, "removed a person", person.team, person.id)
        return replace(person, revoked=True)


def _matched(rows: list[Listed], everyone: list[Person]) -> Iterator[tuple[Listed, Person | None]]:
    """A row is a known person's by its id, or else by its address: a list may gain ids that it lacked."""
    by_id = {person.id.casefold(): person for person in everyone}
    ids = {row.id.casefold() for row in rows}
    by_email = {each.email.casefold(): each for id, each in by_id.items() if each.email and id not in ids}
    return ((row, by_id.get(row.id.casefold()) or by_email.pop(row.email.casefold(), None)) for row in rows)


def _save(db: Database, before: Person, after: Person) -> None:
    people.save(db, after)
    if after.team != before.team:
        # They could use it to come back.
        access_codes.remove_all(db, CodeKind.INVITATION, before.team)


class _Teams:
    """The names of teams, during one import."""

    def __init__(self, db: Database) -> None:
        self._spelling = {team.casefold(): team for team in people.teams(db)}
        self._of_staff = {person.team for person in people.listed(db) if person.is_staff}
        self._reserved: set[str] = set()
        self._numbered = (f"team-{number}" for number in count(1))

    def reserve(self, names: Iterator[str]) -> None:
        self._reserved.update(name.casefold() for name in names)

    def named(self, name: str) -> str:
        name = valid_name(name, "a team")
        if (team := self._spelling.setdefault(name.casefold(), name)) in self._of_staff:
            raise NameTaken(
                f"{quoted(team)} is an organiser's team or an assistant's, and its members could read its bots. "
                "Rename it."
            )
        return team

    def fresh(self) -> str:
        """A team's name is public, so a team of one is not named after its person."""
        return self.named(
            next(name for name in self._numbered if name not in self._spelling and name not in self._reserved)
        )
