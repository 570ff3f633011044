"""Spends each round on the bots whose places among the top few are in doubt, until none is.

Every round is chosen from all the results before it and from the tournament's key, and so is the same on any workers.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Final

import numpy as np

from arena_engine import Setup
from arena_tournaments.model.deals import Fixture, Lineup, Round
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.plan import Event, Plan, Terms
from arena_tournaments.model.results import Floats
from arena_tournaments.model.settings import TournamentSettings
from arena_tournaments.ratings.chances import Strengths, chances_of, doubts, overall_places
from arena_tournaments.ratings.findings import Chances, Findings
from arena_tournaments.ratings.fit import ELO_PER_UNIT
from arena_tournaments.ratings.table import PROVISIONAL_BELOW
from arena_tournaments.schedules.field import may_meet, on_their_own
from arena_tournaments.schedules.lineups import in_even_order
from arena_tournaments.schedules.round_robin import RoundRobin
from arena_tournaments.schedules.schedule import Schedule, SoFar

# The results are looked at after every round, and some look would find a gap between equals at a lower bar.
SETTLED: Final = 0.99
_GROWTH: Final = 0.12
_FEWEST_DEALS: Final = 24
# More line-ups in a round would mean more processes to start, for little gain.
_MOST_LINEUPS: Final = 48
# The share of seats that is spread over all bots, so that one with a bad start can come back.
_EVEN_SHARE: Final = 0.03
# In a game that tells only who lost, a bot this far below the others would take nearly every loss.
_SPOILER_GAP: Final = 300 / ELO_PER_UNIT


class Race(Schedule):
    @classmethod
    def choose_lineups(cls, playing: Sequence[Entrant], setup: Setup, terms: Terms, seed: int) -> list[Lineup]:
        """A round robin's. The race opens with some of them, and with no other limit plays no more deals than all."""
        return RoundRobin.choose_lineups(playing, setup, terms, seed)

    @classmethod
    def prepare(cls, plan: Plan, settings: TournamentSettings, seeding: Sequence[str]) -> Plan:
        return replace(plan, schedule_settings={"top": settings.top})

    def next_round(self, so_far: SoFar) -> Round:
        events = self.plan.events
        given = {e.id: [each for fixtures in so_far.rounds for each in fixtures if each.event == e.id] for e in events}
        wanted = {event.id: self._opening(event, given[event.id]) for event in events}
        if not any(wanted.values()):
            for event, strengths, weights in self._weigh(so_far):
                deals = max(_FEWEST_DEALS, int(_GROWTH * sum(each.deals for each in given[event.id])))
                deals = int(min(deals, self._room(event, given[event.id])))
                wanted[event.id] = self._draw(event, strengths, weights, deals, len(so_far.rounds))
        fixtures = []
        for event in events:
            had: Counter[Lineup] = Counter()
            for fixture in given[event.id]:
                had[fixture.lineup] += fixture.deals
            first = so_far.next_deal(event)
            for lineup, deals in wanted[event.id].items():
                fixtures.append(Fixture(event.id, lineup, first, deals, had[lineup]))
                first += deals
        return fixtures

    def sum_up(self, so_far: SoFar) -> None:
        self._weigh(so_far)

    def _room(self, event: Event, given: Sequence[Fixture]) -> float:
        """How many more deals it may have."""
        terms = self.plan.terms
        most = min(terms.most_deals(event.setup), math.inf if terms.is_uncapped else event.all_deals)
        return most - sum(fixture.deals for fixture in given)

    def _opening(self, event: Event, given: Sequence[Fixture]) -> Counter[Lineup]:
        """Even line-ups until no bot is provisional, so that none is written off unseen."""
        owed = dict.fromkeys((bot for lineup in event.lineups for bot in lineup), PROVISIONAL_BELOW)
        for fixture in given:
            for bot in owed.keys() & fixture.lineup:
                owed[bot] -= fixture.deals
        chosen: Counter[Lineup] = Counter()
        room = self._room(event, given)
        order = in_even_order(event.lineups) if max(owed.values()) > 0 else []
        while order and room > 0 and max(owed.values()) > 0:
            for lineup in order:
                if room > 0 and any(owed[bot] > 0 for bot in lineup):
                    chosen[lineup] += 1
                    room -= 1
                    for bot in lineup:
                        owed[bot] -= 1
        return chosen

    def _weigh(self, so_far: SoFar) -> list[tuple[Event, Strengths, Floats]]:
        """Notes the chances. For each event that is not settled, gives how much each bot's matches are wanted."""
        plan, size = self.plan, len(self.plan.entrants)
        top = min(plan.schedule_settings["top"], size)
        rng = np.random.default_rng([plan.key.lineup_seed(), len(so_far.rounds)])
        games = [
            (event, Strengths.of(results, event.setup.game.drops_ties))
            for event in plan.events
            if len((results := so_far.results(event)).deal)
        ]
        if not games:
            return []
        places = [strengths.draw_places(size, rng) for _, strengths in games]
        chances = [chances_of(each, top) for each in places]
        overall = chances_of(overall_places(places), top) if len(games) > 1 else np.zeros((size, top))
        self.findings = Findings(
            chances={event.id: self._by_label(each) for (event, _), each in zip(games, chances, strict=True)},
            overall_chances=self._by_label(overall),
        )
        unsettled = []
        for (event, strengths), own in zip(games, chances, strict=True):
            weights = doubts(own)[strengths.bots]
            is_open = weights.max() > 1 - SETTLED
            if (at_stake := doubts(overall)[strengths.bots]).max() > 1 - SETTLED:
                # A mean place depends on the bot's neighbours in every game, however far down they are.
                upsets = strengths.upsets()
                loose = upsets.sum(axis=1)
                weights += at_stake * np.minimum(loose, 1) + (at_stake / np.maximum(loose, 1)) @ upsets
                is_open |= (loose[at_stake > 1 - SETTLED] > (1 - SETTLED) / len(games)).any()
            if is_open:
                unsettled.append((event, strengths, weights))
        return unsettled

    def _draw(self, event: Event, strengths: Strengths, weights: Floats, deals: int, number: int) -> Counter[Lineup]:
        """Line-ups in which each bot sits about as often as its weight asks."""
        plan, seats = self.plan, event.setup.players
        rng = np.random.default_rng([event.key.lineup_seed(), number])
        ids = strengths.bots + 1
        strength = dict(zip(ids.tolist(), strengths.mean.tolist(), strict=True))
        weights = np.sqrt(weights)
        weights = (1 - _EVEN_SHARE) * weights / weights.sum() + _EVEN_SHARE / len(ids)
        count = min(deals, _MOST_LINEUPS)
        chosen: Counter[Lineup] = Counter()
        for index in range(count):
            lineup: list[int] = []
            for bot in ids[np.argsort(rng.exponential(size=len(ids)) / weights)].tolist():
                if bot not in plan.terms.stand_ins and all(may_meet(plan, bot, other) for other in lineup):
                    lineup.append(bot)
                    if len(lineup) == seats:
                        break
            chosen[self._seated(event, lineup, strength)] += deals // count + (index < deals % count)
        return chosen

    def _seated(self, event: Event, drawn: Sequence[int], strength: dict[int, float]) -> Lineup:
        """`drawn` has the most wanted first. Its first two must be measured, so a far weaker bot gives up its seat."""
        plan, lineup = self.plan, tuple(sorted(drawn))
        if event.setup.game.drops_ties:
            lowest = min(strength[bot] for bot in drawn[:2]) - _SPOILER_GAP
            if kept := on_their_own(plan, event, tuple(bot for bot in lineup if strength[bot] >= lowest)):
                return kept
        if len(lineup) >= len(event.lineups[0]):
            return lineup
        # Bots that must be kept apart have left it short. A planned line-up of the most wanted bot is sound.
        return max(event.lineups, key=lambda planned: (drawn[0] in planned, len(set(drawn) & set(planned))))

    def _by_label(self, chances: Floats) -> Chances:
        return {self.plan.entrants[id].label: row.round(4).tolist() for id, row in enumerate(chances, 1) if row.any()}


SCHEDULE = Race
