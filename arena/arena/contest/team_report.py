"""What a team may know of itself: its members, and each version with its trial, ratings and faults."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from arena.contest import entries, public, versions
from arena.contest.context import Contest
from arena.contest.rights import Caller
from arena_tournaments.bot_files.shipping import awaits_build
from arena_tournaments.model.faults import Fault
from arena_tournaments.store import browsing, disqualifications, people
from arena_tournaments.store import versions as stored
from arena_tournaments.store.browsing import FaultCount
from arena_tournaments.store.tournaments import EventProgress
from arena_tournaments.store.versions import BotState, Version


class Result(NamedTuple):
    """A version in one game of the ladder. `rating` is its Elo and error, once it has one."""

    event: EventProgress
    entrant: int
    rating: tuple[float, float] | None
    faults: list[FaultCount]


@dataclass(frozen=True)
class VersionReport:
    version: Version
    is_building: bool
    # Why it was rejected, if it was, and what it printed in its build or its trial.
    reason: str
    output: str
    # Its first fault in the match of its trial that it failed, if it did.
    fault: Fault | None
    submitters: list[tuple[float, str | None]]


class TeamReport:
    """Make it inside a read transaction, so that its parts agree."""

    def __init__(self, contest: Contest, caller: Caller, team: str = "") -> None:
        self._db, self._setups = contest.db, contest.setups
        self.name = caller.readable_team(self._db, team)
        self.members = people.members(self._db, self.name)
        # The one submitted last comes first.
        self.versions = list(filter(caller.knows_of, stored.of_owner(self._db, self.name)[::-1]))
        self.entry = entries.of_team(self._db, self.name)
        self.choice = entries.choice_of(self._db, self.name)
        # The reason, if it is disqualified.
        self.disqualified = disqualifications.reasons(self._db).get(self.name, "")

    @classmethod
    def with_version(cls, contest: Contest, caller: Caller, bot: str) -> tuple["TeamReport", Version]:
        version = versions.find(contest.db, caller.readable_bot(contest.db, bot))
        return cls(contest, caller, version.owner), version

    @property
    def ladder_id(self) -> int:
        return self._ladder.tournament.id

    def is_building(self, version: Version) -> bool:
        return version.state is BotState.TRIAL and awaits_build(version.entrant(self._db))

    def details(self, version: Version) -> VersionReport:
        reason, output = stored.trial_report(self._db, version)
        failed = stored.failed_match(self._db, version) if version.state is BotState.REJECTED else None
        fault = failed[1].faults[0] if failed else None
        submitters = stored.submitters(self._db, version)
        return VersionReport(version, self.is_building(version), reason, output, fault, submitters)

    def results(self, version: Version) -> Sequence[Result]:
        """One for each of the ladder's games that it plays. A version that never passed its trial has none."""
        if not (bot := self._ladder.by_label.get(version.label)):
            return []
        plays = version.entrant(self._db).plays
        return [
            Result(event, bot.id, self._rating(event, bot), browsing.fault_counts(self._db, event.id, bot.id))
            for event in self._ladder.tournament.events
            if event.setup in self._setups and plays(event.setup.game.id)
        ]

    @cached_property
    def _ladder(self) -> public.PublicTournament:
        ladder = public.find(self._db, None)
        assert ladder, "a server always has a ladder"
        return ladder

    def _rating(self, event: EventProgress, bot: public.Bot) -> tuple[float, float] | None:
        if row := next((row for row in self._ladder.table(event).rows if row.label == bot.label), None):
            return row.elo, row.error or 0
        earlier = [] if self.disqualified else browsing.history(self._db, event.id, bot.id)
        return (earlier[-1].elo, earlier[-1].error) if earlier else None
