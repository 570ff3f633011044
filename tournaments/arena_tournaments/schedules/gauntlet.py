"""A round robin of only those line-ups that hold the challenger."""

from collections.abc import Sequence

from arena_engine import Setup
from arena_tournaments.model.deals import Lineup
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.settings import TournamentSettings
from arena_tournaments.schedules.lineups import choose_lineups
from arena_tournaments.schedules.round_robin import RoundRobin


class Gauntlet(RoundRobin):
    @classmethod
    def choose_lineups(
        cls,
        playing: Sequence[Entrant],
        setup: Setup,
        settings: TournamentSettings,
        seed: int,
        challenger: Entrant | None,
    ) -> list[Lineup]:
        return choose_lineups(playing, setup.players, settings.max_lineups, seed, challenger)


SCHEDULE = Gauntlet
