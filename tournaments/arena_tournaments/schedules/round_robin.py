"""Every line-up plays the same number of deals."""

from collections.abc import Sequence
from typing import Final

from arena_engine import Setup
from arena_tournaments.model.deals import Fixture, Lineup, Round
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.settings import TournamentSettings
from arena_tournaments.schedules.lineups import choose_lineups
from arena_tournaments.schedules.schedule import Schedule, SoFar

_FIRST_ROUND_DEALS: Final = 1024
_GROWTH: Final = 3


class RoundRobin(Schedule):
    """A line-up's deals are numbered together, so they are the same however they are cut into rounds."""

    waits_for_results = False

    @classmethod
    def choose_lineups(
        cls,
        playing: Sequence[Entrant],
        setup: Setup,
        settings: TournamentSettings,
        seed: int,
        challenger: Entrant | None,
    ) -> list[Lineup]:
        return choose_lineups(playing, setup.players, settings.max_lineups, seed)

    def next_round(self, so_far: SoFar) -> Round:
        had = {each.event: each.earlier + each.deals for fixtures in so_far.rounds for each in fixtures}
        fixtures: Round = []
        for event in self.plan.events:
            earlier = had.get(event.id, 0)
            wanted = _GROWTH * earlier or -(-_FIRST_ROUND_DEALS // len(event.lineups))
            if deals := min(wanted, event.deals_each - earlier):
                fixtures += (
                    Fixture(event.id, lineup, index * event.deals_each + earlier, deals, earlier)
                    for index, lineup in enumerate(event.lineups)
                )
        return fixtures


SCHEDULE = RoundRobin
