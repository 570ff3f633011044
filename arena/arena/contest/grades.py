"""What people may know of a milestone: where a team stands, its matches, and everyone's grades."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from arena.contest import audit, marking, milestones
from arena.contest.facts import Grade, Outcome, Standing
from arena.contest.marking import Place
from arena.contest.refusals import Forbidden, NotFound, NotNow
from arena.contest.rights import Caller
from arena.contest.unrated_match import UnratedMatch
from arena_tournaments.model.matches import PlayedMatch
from arena_tournaments.schedules.milestone import BOT
from arena_tournaments.store import milestones as stored
from arena_tournaments.store import people
from arena_tournaments.store.database import Database
from arena_tournaments.store.matches import WITHHELD
from arena_tournaments.store.milestones import Milestone


class AttemptReport(NamedTuple):
    # What the team's bot printed.
    output: str
    records: Iterator[dict[str, Any]]


def of_team(db: Database, caller: Caller, team: str = "") -> list[Standing]:
    team = caller.readable_team(db, team)
    return [_standing(db, caller, place) for place in marking.places(db, stored.listed(db), team)]


def of_milestone(db: Database, caller: Caller, name: str) -> list[Standing]:
    caller.staff()
    return [_standing(db, caller, place) for place in marking.places(db, [milestones.find(db, name)])]


def of_people(db: Database, caller: Caller, name: str) -> list[Grade]:
    """A row for each entrant who has not been removed, with the team that they were in when it was due."""
    standings = {each.team: each for each in of_milestone(db, caller, name)}
    milestone, moves, grades = milestones.find(db, name), people.moves(db), []
    audit.record_reading(db, caller, "read grades", detail=milestone.name)
    for person in (each for each in people.listed(db) if not each.revoked and not each.is_staff):
        then = (team for at, team in moves.get(person.id, ()) if team in standings and at >= standings[team].due)
        team = next(then, person.team)
        own = standings.get(team) or _standing(db, caller, next(marking.places(db, [milestone], team)))
        close = own.score is not None and own.error is not None and abs(own.score - own.target) <= own.error
        grades.append(
            Grade(
                *(person.id, person.name, person.email, team, own.status, own.score, own.error, own.target, close),
                *(own.bot, own.submitted, own.due, own.faults, own.opponent_faults),
            )
        )
    return grades


def may_see_matches(db: Database, caller: Caller, milestone: Milestone, is_practice: bool) -> bool:
    """What a bot prints can hold the cards and the opponent's moves, so its log goes with its matches."""
    if caller.is_organiser:
        return True
    return not milestones.has_hidden_opponent(db, milestone) and (is_practice or milestones.is_over(db, milestone))


def open_matches(db: Database, caller: Caller) -> set[tuple[str, bool]]:
    """Each milestone whose matches the caller may see, with whether that is those on its practice deals."""
    return {
        (each.name, is_practice)
        for each in stored.listed(db)
        for is_practice in (False, True)
        if may_see_matches(db, caller, each, is_practice)
    }


def attempt(db: Database, caller: Caller, name: str, team: str, is_practice: bool) -> AttemptReport:
    """Call it outside any transaction."""
    team = caller.readable_team(db, team)
    with db.transaction():
        milestone = milestones.find(db, name)
        if not may_see_matches(db, caller, milestone, is_practice):
            if milestones.has_hidden_opponent(db, milestone):
                raise Forbidden(f"The opponent in {milestone.name} is hidden, so only the organiser sees its matches.")
            raise NotNow(f"The deals of {milestone.name} stay secret until it is due for every team.")
        (place,) = marking.places(db, [milestone], team)
        if not place.entry or not (place.practice_mark if is_practice else place.mark):
            raise NotFound(f"{team} has no {'practice score' if is_practice else 'mark'} in {milestone.name}.")
        if not is_practice and not caller.is_staff:
            stored.note_deals_read(db, milestone.id)
    audit.record_reading(db, caller, "read a milestone's matches", team, milestone.name)
    own, opponent = place.entry.version.label, milestones.opponent_of(db, milestone).label

    def record(match: PlayedMatch) -> dict[str, Any]:
        faults = [
            fault if match.seats[fault.seat] == BOT or caller.is_organiser else fault._replace(message=WITHHELD)
            for fault in match.faults
        ]
        labels = [own if id == BOT else opponent for id in match.seats]
        return UnratedMatch(milestone.setup, match._replace(faults=faults), labels).record()

    played = place.attempt(is_practice)
    return AttemptReport(stored.output_of(db, played), map(record, stored.matches_of(db, played)))


def opponent_for(db: Database, caller: Caller, milestone: Milestone) -> str:
    """Empty if it is hidden from the caller."""
    if not caller.is_organiser and milestones.has_hidden_opponent(db, milestone):
        return ""
    return milestone.opponent + (f" v{milestone.opponent_version}" if milestone.opponent_version else "")


def _standing(db: Database, caller: Caller, place: Place) -> Standing:
    milestone, entry = place.milestone, place.entry
    standing = Standing(
        *(milestone.name, milestone.setup.game.id, opponent_for(db, caller, milestone), milestone.target),
        *(milestone.deals, place.team, place.due, _outcome(place).value),
        *((entry.version.label, entry.submitted) if entry else ("", None)),
    )
    if practice := place.practice_mark:
        standing = standing._replace(
            practice_score=practice.score, practice_error=practice.error, practice_faults=practice.faults
        )
    if (mark := place.mark) and not place.is_disqualified:
        standing = standing._replace(
            score=mark.score, error=mark.error, faults=mark.faults, opponent_faults=mark.opponent_faults
        )
    return standing


def _outcome(place: Place) -> Outcome:
    if place.is_disqualified:
        return Outcome.DISQUALIFIED
    if place.is_open:
        return Outcome.OPEN
    if not place.entry:
        return Outcome.NO_ENTRY
    if not place.mark:
        return Outcome.MARKING
    return Outcome.PASSED if place.mark.score >= place.milestone.target else Outcome.FAILED
