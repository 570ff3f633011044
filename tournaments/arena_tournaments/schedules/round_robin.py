"""Every line-up plays the same number of deals, in an order that leaves a fair tournament wherever it is stopped."""

import math
from collections import Counter, deque
from collections.abc import Sequence
from statistics import harmonic_mean
from typing import Final

from arena_engine import Setup
from arena_tournaments.model.deals import Fixture, Lineup, Round, with_stragglers
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.plan import Event, Plan, Terms
from arena_tournaments.model.settings import MAX_DEALS
from arena_tournaments.schedules.lineups import choose_lineups, in_even_order
from arena_tournaments.schedules.run_off import may_need_run_off, run_off
from arena_tournaments.schedules.schedule import Schedule, SoFar

# A round adds this share to the deals that each bot has had, and at most two rounds are in play.
_GROWTH: Final = 0.08
_FIRST_ROUND_DEALS: Final = 12
# A block costs the driver as much as 400 matches do, so a round of house bots fills at least this share of one. The
# store stays even, since it takes a large round only when all of it is in.
_HOUSE_SHARE: Final = 0.25
# Within a round, one line-up's turn adds at most this share.
_TURN_SHARE: Final = 0.04
# A tournament with a limit may never reach its end. So it looks for a run-off when each line-up has had this many
# deals, and whenever they have doubled.
_FIRST_LOOK: Final = 10


class RoundRobin(Schedule):
    """Each event's deals come in one fixed order, so they are the same however they are cut into rounds."""

    waits_for_results = False
    stays_even = True

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        self._turns: list[_Turns] = []

    @classmethod
    def choose_lineups(cls, playing: Sequence[Entrant], setup: Setup, terms: Terms, seed: int) -> list[Lineup]:
        challenger = next((bot for bot in playing if bot.id == terms.challenger), None)
        return choose_lineups(playing, setup.players, terms.max_lineups, seed, challenger, terms.apart)

    def next_round(self, so_far: SoFar) -> Round | None:
        self._turns = self._turns or [_Turns(self.plan, event, so_far) for event in self.plan.events]
        if any(turns.must_wait(so_far) for turns in self._turns):
            return None
        if not (unfinished := [turns for turns in self._turns if turns.has_more(so_far)]):
            return []
        goal = self._goal(unfinished, so_far)
        return [fixture for turns in unfinished for fixture in turns.take(goal)]

    def _goal(self, unfinished: Sequence["_Turns"], so_far: SoFar) -> float:
        """How many deals each bot will have had, in each game, after the next round."""
        if len(unfinished) == len(unfinished[0].event.lineups) == 1 and not self.plan.has_time_limit:
            return math.inf  # Nothing can get out of step.
        had = min(turns.given * turns.share for turns in unfinished)
        least = max(1.0, so_far.workers * unfinished[0].share / len(unfinished))
        has_programs = any(bot.is_program for bot in self.plan.entrants.values())
        # A block with programs costs about a second however thin it is, so a round fills one of each game. With one
        # line-up, whose bots stay even anyway, the first round need only time them.
        if not had:
            is_one_lineup = all(len(turns.event.lineups) == 1 for turns in unfinished)
            return least if has_programs and is_one_lineup else _FIRST_ROUND_DEALS * least
        timed = [deals * turns.share for turns in unfinished if (deals := so_far.full_block(turns.event))]
        if timed and has_programs:
            # At their harmonic mean, a round takes as long as a full block of each game would.
            least = max(least, harmonic_mean(timed))
        elif timed and so_far.keeps_results:
            least = max(least, _HOUSE_SHARE * min(timed))
        if has_programs and least > _FIRST_ROUND_DEALS and not self.plan.has_time_limit:
            least = with_stragglers(least, max(turns.event.deals * turns.share for turns in unfinished) - had)
        return had + max(least, _GROWTH * had)


class _Turns:
    """One event's line-ups take turns. In each pass, every one is brought up to the next level of deals."""

    def __init__(self, plan: Plan, event: Event, so_far: SoFar) -> None:
        self.event = event
        self._plan = plan
        self._had = dict.fromkeys(in_even_order(event.lineups), 0)
        for fixture in (each for fixtures in so_far.rounds for each in fixtures if each.event == event.id):
            self._had[fixture.lineup] = self._had.get(fixture.lineup, 0) + fixture.deals
        self.given = sum(self._had.values())
        lineups_of = Counter(bot for lineup in event.lineups for bot in lineup)
        # The part of the deals that each bot plays.
        self.share = lineups_of.total() / len(lineups_of) / len(event.lineups)
        self._turn_share = _TURN_SHARE * min(lineups_of.values())
        self._most_each = math.inf if plan.terms.is_uncapped else event.deals_each
        self._most = plan.terms.most_deals(event.setup)
        # A planned line-up's first `deals_each` deals are numbered together. All others take the next free numbers.
        planned = () if plan.terms.is_extended else event.lineups
        self._first_numbers = {lineup: index * event.deals_each for index, lineup in enumerate(planned)}
        self._free_number = max(so_far.next_deal(event), len(planned) * event.deals_each)
        self._watches = so_far.keeps_results and may_need_run_off(event)
        self._looks_early = plan.has_time_limit or plan.terms.matches is not None
        self._level = 0
        self._waiting: deque[Lineup] = deque()
        self._new: list[Lineup] = []
        self._latest = 0

    def must_wait(self, so_far: SoFar) -> bool:
        return so_far.unplayed(self.event) > (0 if self._is_due_a_look() else self._latest)

    def has_more(self, so_far: SoFar) -> bool:
        if self.given >= self._most:
            return False
        if self._is_due_a_look():
            found = run_off(self._plan, self.event, so_far.results(self.event))
            self._new = [lineup for lineup in found if lineup not in self._had]
            self._had |= dict.fromkeys(self._new, 0)
        return bool(self._waiting) or self._begin_pass()

    def take(self, goal: float) -> Round:
        """The next deals, until each bot has had about `goal` or a look at the results is due."""
        # A run-off's line-ups are known after a restart only if they are in a stored round.
        last = min(self._most, max(goal / self.share, self.given + len(self._new)))
        fixtures, before, self._new = [], self.given, []
        while self.given < last and (self._waiting or (not self._is_due_a_look() and self._begin_pass())):
            lineup = self._waiting[0]
            had = self._had[lineup]
            deals = math.ceil(min(self._level - had, last - self.given))
            if lineup in self._first_numbers and had < self.event.deals_each:
                first = self._first_numbers[lineup] + had
            else:
                first, self._free_number = self._free_number, self._free_number + deals
            fixtures.append(Fixture(self.event.id, lineup, first, deals, had))
            self._had[lineup] += deals
            self.given += deals
            if self._had[lineup] == self._level:
                self._waiting.popleft()
        self._latest = self.given - before
        return fixtures

    def _begin_pass(self) -> bool:
        fewest, self._level = min(self._had.values()), 0
        if fewest >= self._most_each:
            return False
        while self._level <= fewest:
            self._level = self._level_after(self._level)
        self._waiting.extend(lineup for lineup, had in self._had.items() if had < self._level)
        return True

    def _level_after(self, level: int) -> int:
        stops = [level + (MAX_DEALS if len(self._had) == 1 else max(1, int(self._turn_share * level)))]
        if level < self.event.deals_each:
            stops.append(self.event.deals_each)
        if self._watches and self._looks_early:
            stops.append(_look_after(level))
        return min(stops)

    def _is_due_a_look(self) -> bool:
        if not self._watches or self._waiting or len(levels := set(self._had.values())) > 1:
            return False
        (level,) = levels
        return level >= self._most_each or (self._looks_early and level == _look_after(level - 1))


def passes_for(event: Event, deals: float) -> int:
    """About how many turns each line-up takes, if the event has so many deals."""
    share = _TURN_SHARE * min(Counter(bot for lineup in event.lineups for bot in lineup).values())
    passes = level = 0
    while level * len(event.lineups) < deals:
        passes, level = passes + 1, level + max(1, int(share * level))
    return passes


def _look_after(level: int) -> int:
    return _FIRST_LOOK << (max(level, 0) // _FIRST_LOOK).bit_length()


SCHEDULE = RoundRobin
