"""The real schedules, played against simulated bots."""

from dataclasses import replace

import numpy as np

from arena_tournaments.bot_files.local_bots import numbered
from arena_tournaments.model.entrants import house_entrant
from arena_tournaments.model.results import Results
from arena_tournaments.model.settings import TournamentSettings
from arena_tournaments.ratings.findings import Findings
from arena_tournaments.ratings.fit import ELO_PER_UNIT, fit
from arena_tournaments.ratings.pairs import groups_of, pairs_of
from arena_tournaments.ratings.scale import on_scale
from arena_tournaments.ratings.tally import tally_of
from arena_tournaments.schedules.planning import find_schedule, plan_tournament


def made_up_plan(count, owners=None, seeding=(), **settings):
    bots = [replace(house_entrant(f"bot{n:02}"), owner=owners and f"owner{n % owners}") for n in range(count)]
    settings = TournamentSettings(**{"games": ["tightrope"], "seed": "1", **settings})
    return plan_tournament(settings, numbered(bots), seeding=seeding)


def by_elo(elos):
    """Bots whose odds against each other follow `elos` exactly."""
    return lambda event, bots: np.asarray(elos)[bots] / ELO_PER_UNIT


class Simulated:
    """A schedule's `SoFar`. `form(event, bots)` gives the strength of each seat of each match, and luck is added."""

    workers, keeps_results = 1, True

    def __init__(self, plan, form, rng):
        self.plan, self.form, self.rng = plan, form, rng
        self.rounds, self.findings = [], Findings()
        self.matches = {event.id: [] for event in plan.events}

    def next_deal(self, event):
        return max((int(deal.max()) + 1 for deal, _, _ in self.matches[event.id]), default=0)

    def unplayed(self, event):
        return 0

    def full_block(self, event):
        return 0

    def results(self, event):
        empty = np.zeros((0, event.setup.players), int)
        columns = zip((empty[:, 0], empty, empty), *self.matches[event.id], strict=True)
        deal, bots, ranks = map(np.concatenate, columns)
        names = [bot.label for bot in self.plan.entrants.values()]
        return Results(names, deal, bots, np.broadcast_to(event.setup.sides, bots.shape), ranks)

    def play(self, restarting=False):
        """With `restarting`, every round comes from a schedule that is made anew."""
        schedule = None
        while True:
            if restarting or not schedule:
                schedule = find_schedule(self.plan.schedule)(self.plan)
            fixtures = schedule.next_round(self)
            self.findings = schedule.findings or self.findings
            if not fixtures:
                return self
            self.rounds.append(fixtures)
            for event in self.plan.events:
                if own := [fixture for fixture in fixtures if fixture.event == event.id]:
                    self._play(event, own)

    def _play(self, event, fixtures):
        seats = event.setup.players
        lineups = [(fixture.lineup * seats)[:seats] for fixture in fixtures]
        bots = np.repeat(lineups, [fixture.deals * seats for fixture in fixtures], axis=0) - 1
        deal = np.repeat(np.concatenate([fixture.numbers for fixture in fixtures]), seats)
        luck, strength = self.rng.gumbel(size=bots.shape), self.form(event, bots)
        if event.setup.game.drops_ties:
            ranks = np.where(luck - strength == (luck - strength).max(axis=1, keepdims=True), seats, 1)
        else:
            ranks = (-(strength + luck)).argsort(axis=1).argsort(axis=1) + 1
        self.matches[event.id].append((deal, bots, ranks))

    def ratings(self):
        results = self.results(self.plan.events[0])
        groups = groups_of(results)
        return on_scale(fit(pairs_of(results, False), groups, 1000), groups, tally_of(results).deals)


def podium(ratings):
    return np.argsort(-np.asarray(ratings))[:3].tolist()
