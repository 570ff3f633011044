"""Playing teams' entries against a milestone's opponent: on its practice deals until they are due, then on its own."""

import time
from collections.abc import Iterator
from functools import partial
from typing import Final, NamedTuple

from arena.contest import milestones
from arena.contest.entry_history import Entry, EntryHistory
from arena_tournaments.ratings.marks import Mark, mark_of
from arena_tournaments.schedules.milestone import BOT, MilestoneDeals
from arena_tournaments.store import disqualifications, people
from arena_tournaments.store import milestones as stored
from arena_tournaments.store.database import Database
from arena_tournaments.store.milestones import Attempt, Milestone

# However many teams are waiting, only so many attempts take turns with the ladder.
AT_ONCE: Final = 4


class Place(NamedTuple):
    """Where one team is with one milestone."""

    milestone: Milestone
    team: str
    due: float
    is_open: bool
    is_disqualified: bool
    entry: Entry | None
    mark: Mark | None
    practice_mark: Mark | None

    def attempt(self, is_practice: bool) -> Attempt:
        assert self.entry
        return Attempt(self.milestone.id, self.entry.version.digest, is_practice)


def places(db: Database, listed: list[Milestone], team: str | None = None) -> Iterator[Place]:
    """Of one team, or of all that are not the staff's."""
    if not listed:
        return
    history, disqualified, now = EntryHistory(db, team), disqualifications.reasons(db), time.time()
    teams = people.entrant_teams(db) if team is None else [team]
    for milestone in listed:
        extensions, marks = stored.extensions(db, milestone.id), stored.marks(db, milestone.id)
        for name in teams:
            due = max(milestone.due, extensions.get(name, 0))
            entry = history.entry_at(name, due, milestone.setup.game.id)
            mark, practice = (
                entry and marks.get(Attempt(milestone.id, entry.version.digest, each)) for each in (False, True)
            )
            # Another team's identical files may have been marked already, on deals that are still secret to this one.
            yield Place(
                milestone, name, due, now < due, name in disqualified, entry, None if now < due else mark, practice
            )


def waiting(db: Database) -> dict[Attempt, Place]:
    """The attempts that have yet to be played: marks before practice, and then the oldest submission first."""
    wanted = [
        (place.is_open, place.entry.submitted, place)
        for place in places(db, stored.listed(db))
        if place.entry
        and place.entry.version.has_passed
        and not place.is_disqualified
        and not (place.practice_mark if place.is_open else place.mark)
    ]
    return {place.attempt(is_open): place for is_open, _, place in sorted(wanted, key=lambda each: each[:2])}


def drop_old_practice(db: Database) -> None:
    """Only each team's present entry keeps its practice matches."""
    kept = {place.attempt(True) for place in places(db, stored.listed(db)) if place.entry}
    for attempt in stored.practice_attempts(db) - kept:
        stored.remove_attempt(db, attempt)


def schedule_for(db: Database, attempt: Attempt, place: Place) -> MilestoneDeals:
    assert place.entry
    bots = place.entry.version.entrant(db), milestones.opponent_of(db, place.milestone)
    keep = partial(stored.keep, db, attempt)
    return MilestoneDeals(place.milestone, stored.key_of(db, attempt), *bots, stored.begin(db, attempt), keep)


def finish(db: Database, attempt: Attempt, milestone: Milestone) -> None:
    if (mark := mark_of(stored.matches_of(db, attempt), milestone.setup, BOT)).deals == milestone.deals:
        stored.finish(db, attempt, mark)
