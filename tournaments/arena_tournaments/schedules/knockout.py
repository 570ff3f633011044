"""Seeded tables from which the better half goes on, until one table is left.

The bracket is stored with each round of deals, so a resume decides nothing twice.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, pairwise, product
from typing import Final

import numpy as np

from arena_engine.errors import ArenaError, counted
from arena_tournaments.model.deals import Fixture, Lineup, Round
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.plan import Event, Plan
from arena_tournaments.model.results import Floats, Results
from arena_tournaments.model.settings import TournamentSettings
from arena_tournaments.ratings.chances import Strengths
from arena_tournaments.ratings.findings import FINAL, Contender, Findings, Heat, Stage
from arena_tournaments.ratings.fit import ELO_PER_UNIT
from arena_tournaments.schedules.field import may_meet, on_their_own
from arena_tournaments.schedules.schedule import Schedule, SoFar

# A table that is too close to call plays its deals again, up to this many times in all.
MOST_SITTINGS: Final = 4
_CLEAR: Final = 1.96
# In Elo. A tighter prior than a rating table's, so that a clean sweep of one game does not outweigh all the others.
_PRIOR: Final = 400.0


def shape_of(bots: int, seats: int) -> Iterator[tuple[int, int]]:
    """For each stage, its number of tables and of byes. With an even number of seats, only the first has byes."""
    go_on = _half(seats)
    sizes = [seats]
    while sizes[-1] < bots:
        sizes.append(sizes[-1] + sizes[-1] // go_on * (seats - go_on))
    for left in reversed(sizes[:-1]):
        tables = -(-(bots - left) // (seats - go_on))
        yield tables, left - tables * go_on
        bots = left
    yield 1, 0


class Knockout(Schedule):
    @classmethod
    def prepare(cls, plan: Plan, settings: TournamentSettings, seeding: Sequence[str]) -> Plan:
        bots = [bot for bot in plan.entrants.values() if bot.id not in plan.terms.stand_ins]
        if len(bots) < 2:
            raise ArenaError("A knockout needs at least two bots. Add one, such as --bot greedy.")
        for one, other in combinations(bots, 2):
            if not may_meet(plan, one.id, other.id):
                raise ArenaError(
                    f"{one.name} and {other.name} may not share a table, and a knockout could bring them together. "
                    "Leave one out with --exclude."
                )
        random.Random(plan.key.lineup_seed()).shuffle(bots)
        bots.sort(key=lambda bot: _place_in(seeding, bot))
        players, *others = {event.setup.players for event in plan.events}
        if others:
            raise ArenaError("A knockout's games need one number of players. Give it with --players.")
        tables, deals = sum(tables for tables, _ in shape_of(len(bots), players)), settings.deals
        if settings.matches is not None:
            if not (most := settings.matches // players // tables):
                needed = f"{counted(tables, 'table')} need at least {tables * players}"
                raise ArenaError(f"--matches {settings.matches} is too few for this knockout: its {needed}.")
            # Half of a limit is kept for the tables that are close.
            deals = max(1, most // 2) if plan.terms.is_uncapped else min(deals, most)
        events = [replace(event, deals_each=deals, planned=tables * deals) for event in plan.events]
        return replace(plan, events=events, schedule_settings={"seeds": [bot.id for bot in bots], "top": settings.top})

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        self._seeds: list[int] = plan.schedule_settings["seeds"]
        self._seats = plan.events[0].setup.players
        self._deals = plan.events[0].deals_each
        self._shape = list(shape_of(len(self._seeds), self._seats))

    def next_round(self, so_far: SoFar) -> Round:
        self.findings = (self.findings or so_far.findings).model_copy(deep=True)
        bracket = self.findings.bracket
        while True:
            if bracket and (again := self._judge(self.findings, so_far)):
                return self._fixtures(again, so_far)
            if len(bracket) == len(self._shape):
                return []
            bracket.append(self._next_stage(bracket, len(so_far.rounds)))
            if fixtures := self._fixtures([(heat, self._ids(heat)) for heat in bracket[-1].heats], so_far):
                return fixtures

    def _next_stage(self, bracket: Sequence[Stage], rounds: int) -> Stage:
        """The best seeds get the byes. The rest are dealt to and fro over the tables, so the best meet last."""
        if bracket:
            through = [*bracket[-1].byes, *(bot for heat in bracket[-1].heats for bot in heat.bots[: heat.go_on])]
            seeds = sorted(bot.seed for bot in through)
        else:
            seeds = list(range(1, len(self._seeds) + 1))
        bots = [Contender(bot=self.plan.entrants[self._seeds[seed - 1]].label, seed=seed) for seed in seeds]
        (tables, byes), to_come = self._shape[len(bracket)], len(self._shape) - len(bracket) - 1
        heats = [Heat(bots=[], go_on=_half(self._seats) if to_come else 1) for _ in range(tables)]
        for index, bot in enumerate(bots[byes:]):
            lap, table = divmod(index, tables)
            heats[-1 - table if lap % 2 else table].bots.append(bot)
        name = (FINAL, "Semi-finals")[to_come] if to_come < 2 else f"Round {len(bracket) + 1}"
        return Stage(name=name, heats=heats, byes=bots[:byes], first_round=rounds)

    def _judge(self, findings: Findings, so_far: SoFar) -> list[tuple[Heat, Lineup]]:
        """Decides the tables of the latest stage that can be. Gives the others, each with the bots that play on."""
        stage = findings.bracket[-1]
        results = {event.id: so_far.results(event) for event in self.plan.events}
        fixtures = [fixture for each in so_far.rounds[stage.first_round :] for fixture in each]
        played = sum(heat.deals for each in findings.bracket for heat in each.heats)
        promised = self._deals * sum(tables for tables, _ in self._shape[len(findings.bracket) :])
        spare = self.plan.terms.most_deals(self.plan.events[0].setup) - played - promised
        is_final, again = len(findings.bracket) == len(self._shape), []
        for heat in (heat for heat in stage.heats if not heat.decided):
            ids = self._ids(heat)
            missed, lead, covariance = self._measure(ids, [f for f in fixtures if f.lineup[0] in ids], results)
            order = sorted(range(len(ids)), key=lambda at: (missed[at], -round(lead[at], 9), heat.bots[at].seed))
            if is_final:
                contested = list(pairwise(order))[: self.plan.schedule_settings["top"]]
            else:
                contested = list(product(order[: heat.go_on], order[heat.go_on :]))
            close = {
                at
                for a, b in contested
                if missed[a] == missed[b]
                and (lead[a] - lead[b]) ** 2 < _CLEAR**2 * (covariance[a, a] + covariance[b, b] - 2 * covariance[a, b])
                for at in (a, b)
            }
            if close and heat.deals < MOST_SITTINGS * self._deals and spare >= self._deals:
                spare -= self._deals
                again.append((heat, tuple(ids[at] for at in order[: 1 + max(map(order.index, close))])))
                continue
            heat.bots = [heat.bots[at].model_copy(update={"lead": round(ELO_PER_UNIT * lead[at], 1)}) for at in order]
            heat.decided, heat.close = True, bool(close)
        return again

    def _measure(
        self, ids: Lineup, fixtures: Sequence[Fixture], results: dict[int, Results]
    ) -> tuple[list[int], list[float], Floats]:
        """For a table's bots: the games that each does not play, and its mean strength there, with the covariance."""
        events = self.plan.events
        lead, covariance = np.zeros(len(ids)), np.zeros((len(ids), len(ids)))
        for event in events:
            if not (deals := [deal for each in fixtures if each.event == event.id for deal in each.numbers]):
                continue
            own = results[event.id].only(np.isin(results[event.id].deal, deals))
            strengths = Strengths.of(own, event.setup.game.drops_ties, _PRIOR)
            # Picks the table's own bots out of the fit, which may hold a filler, and measures them from their mean.
            pick = (np.array(ids)[:, None] == strengths.bots + 1) & [[self._plays(id, event)] for id in ids]
            contrast = (pick - pick.any(axis=1)[:, None] * pick.sum(axis=0) / pick.sum()) / len(events)
            lead += contrast @ strengths.mean
            covariance += contrast @ strengths.covariance @ contrast.T
        return [sum(not self._plays(id, event) for event in events) for id in ids], lead.tolist(), covariance

    def _fixtures(self, sittings: Sequence[tuple[Heat, Lineup]], so_far: SoFar) -> Round:
        """Where only the loser counts, bots that are clearly last sit out, or they would go on taking the losses."""
        fixtures = []
        for event in self.plan.events:
            first = so_far.next_deal(event)
            for heat, still_in in sittings:
                lineup = tuple(sorted(id for id in self._ids(heat) if self._plays(id, event)))
                if len(lineup) < 2:
                    continue
                if event.setup.game.drops_ties and 1 < len(rest := [id for id in lineup if id in still_in]) < len(
                    lineup
                ):
                    lineup = on_their_own(self.plan, event, tuple(rest)) or tuple(rest)
                fixtures.append(Fixture(event.id, lineup, first, self._deals, heat.deals))
                first += self._deals
        for heat, _ in sittings:
            heat.deals += self._deals
        return fixtures

    def _ids(self, heat: Heat) -> Lineup:
        return tuple(self._seeds[bot.seed - 1] for bot in heat.bots)

    def _plays(self, id: int, event: Event) -> bool:
        return self.plan.entrants[id].plays(event.setup.game.id)


def _half(seats: int) -> int:
    return (seats + 1) // 2


def _place_in(seeding: Sequence[str], bot: Entrant) -> int:
    """Its place in an earlier standing; failing that, another version's, or its team's best. Strangers come last."""
    versions = [label for label in seeding if label.rpartition(" v")[0] == bot.name]
    team = [label for label in seeding if bot.owner and label.startswith(f"{bot.owner}/")]
    for label in (bot.label, *versions, *team):
        if label in seeding:
            return seeding.index(label)
    return len(seeding)


SCHEDULE = Knockout
