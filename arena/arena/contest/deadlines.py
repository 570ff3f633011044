"""Extending a deadline for one team, and moving a milestone for all."""

from typing import NamedTuple

from arena.contest import accounts, audit, entries, milestones
from arena.contest.refusals import Forbidden, NotNow
from arena.contest.rights import Caller
from arena_engine.errors import ArenaError
from arena_tournaments.store import milestones as stored
from arena_tournaments.store import people
from arena_tournaments.store.database import Database
from arena_tournaments.store.milestones import Milestone


class Moved(NamedTuple):
    # The milestones that were moved, and whether the deadline for the final was.
    milestones: list[str]
    final: bool
    # Whether some team had fetched the secret deals of one of them by then.
    deals_were_read: bool


def extensions(db: Database, caller: Caller) -> list[tuple[str, str, float]]:
    """The team, the milestone and the end of each. The milestone is empty for the final."""
    caller.staff()
    own = [(team, each.name, due) for each in stored.listed(db) for team, due in stored.extensions(db, each.id).items()]
    return own + [(team, "", due) for team, due in people.extensions(db).items()]


def move(
    db: Database, caller: Caller, when: float | None, team: str = "", milestone: str = "", final: bool = False
) -> Moved:
    """With a `team` and nothing named, it extends the last deadline before `when`. None ends an extension."""
    own_team = (caller.staff() if team else caller.organiser()).team
    if when is not None:
        entries.check_time(when)
    with db.transaction():
        named = [milestones.find(db, milestone)] if milestone else []
        if not team:
            if when is None or not named or final:
                raise ArenaError("Name the team to extend a deadline for, or give a milestone and its new time.")
            stored.set_due(db, named[0].id, when)
            audit.record(db, caller, "moved a milestone", detail=f"{named[0].name}: {audit.in_utc(when)}")
            return Moved([named[0].name], False, named[0].deals_were_read)
        if (team := accounts.find_team(db, team.strip())) == own_team and not caller.is_organiser:
            raise Forbidden("Only the organiser may extend a deadline for your own team.")
        if not named and not final:
            named, final = _extended(db, team) if when is None else _last_before(db, when)
        for each in named:
            _check_later(when, each.due, each.name)
            stored.set_extension(db, each.id, team, when)
        if final:
            _check_later(when, entries.deadline(db), "The entry for the final")
            people.set_extension(db, team, when)
        what = " and ".join([*(each.name for each in named), *["the final"] * final])
        action = "ended an extension" if when is None else "extended a deadline"
        audit.record(db, caller, action, team, detail=what if when is None else f"{what}: {audit.in_utc(when)}")
    return Moved([each.name for each in named], final, when is not None and any(each.deals_were_read for each in named))


def _last_before(db: Database, when: float) -> tuple[list[Milestone], bool]:
    listed, final = stored.listed(db), entries.deadline(db)
    if not (earlier := [due for due in (final, *(each.due for each in listed)) if due is not None and due < when]):
        raise NotNow(f"Nothing is due before {audit.in_utc(when)}, so there is nothing to extend.")
    return [each for each in listed if each.due == max(earlier)], final == max(earlier)


def _extended(db: Database, team: str) -> tuple[list[Milestone], bool]:
    named = [each for each in stored.listed(db) if team in stored.extensions(db, each.id)]
    final = team in people.extensions(db)
    if len(named) + final != 1:
        trouble = "several extensions. Name one, with --milestone or --final" if named else "no extension"
        raise NotNow(f"{team} has {trouble}.")
    return named, final


def _check_later(when: float | None, due: float | None, what: str) -> None:
    if when is not None and due is None:
        raise NotNow("The final has no deadline to extend.")
    if when is not None and due is not None and when <= due:
        raise ArenaError(f"{what} is due at {audit.in_utc(due)}. An extension has to end after that.")
