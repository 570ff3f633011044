"""Disqualifying a team, and looking for teams that help each other."""

from collections.abc import Sequence
from typing import Final, NamedTuple

from arena.contest import accounts, audit, results, tournaments, versions
from arena.contest.facts import Suspect
from arena.contest.refusals import NotNow
from arena.contest.rights import Caller
from arena_engine.errors import ArenaError
from arena_engine.general.names import game_id
from arena_tournaments.model.entrants import Kind
from arena_tournaments.model.text import printable
from arena_tournaments.store import disqualifications
from arena_tournaments.store import tournaments as stored
from arena_tournaments.store.database import Database
from arena_tournaments.store.side_process import side_process
from arena_tournaments.store.tournaments import EventProgress, Tournament

MAX_REASON: Final = 1000


class CollusionReport(NamedTuple):
    tested: int
    suspects: list[Suspect]


def disqualify(db: Database, caller: Caller, team: str, reason: str, undo: bool = False) -> None:
    """The tables are fitted again before it returns. Only the team and the staff are told the reason."""
    caller.organiser()
    reason = printable(" ".join(reason.split()))
    if not (reason or undo) or len(reason) > MAX_REASON:
        raise ArenaError(f"Give the reason, in 1 to {MAX_REASON:,} characters. The team will see it.")
    with db.transaction():
        team = accounts.find_team(db, team.strip())
        if undo and team not in disqualifications.reasons(db):
            raise NotNow(f"{team} is not disqualified.")
        disqualifications.set_reason(db, team, None if undo else reason)
        versions.update_ladder(db)
        audit.record(db, caller, "undid a disqualification" if undo else "disqualified", team, detail=reason)
    results.refit_all(db)


def collusion(db: Database, caller: Caller, name: str | None, game: str = "") -> CollusionReport:
    caller.staff()
    tournament = tournaments.visible(db, caller, name)
    events = tournament.events_of(game_id(game) if game else None)
    return side_process(db, "pooled tables").call(_collusion, tournament, events)


def _collusion(db: Database, tournament: Tournament, events: Sequence[EventProgress]) -> CollusionReport:
    from arena_tournaments.ratings.collusion import suspects, weighed_pairs  # These load scipy.
    from arena_tournaments.store.fitting import results_of

    found = []
    for event in events:
        with db.transaction(writing=False):
            entrants = stored.entrants(db, tournament.id)
            played = results_of(db, event, entrants, tournament.is_endless)
        # A local bot has no owner, and is a team by itself.
        teams = [bot.owner or bot.label for bot in entrants.values()]
        suspected = {team for team, bot in zip(teams, entrants.values(), strict=True) if bot.kind is not Kind.HOUSE}
        game = event.setup.game
        found += [(game.id, pair) for pair in weighed_pairs(played, teams, suspected, game.drops_ties)]
    listed = [found[index] for index in suspects([pair for _, pair in found])]
    return CollusionReport(
        len(found), [Suspect(game, *pair._replace(chance=pair.chance * len(found))) for game, pair in listed]
    )
