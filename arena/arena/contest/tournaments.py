"""Finding, starting and cancelling a contest's tournaments. Starting one fixes the version of each of its bots."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from arena.contest import entries, versions
from arena.contest.context import Contest
from arena.contest.names import BotName
from arena.contest.refusals import NotFound, NotNow
from arena.contest.rights import Caller
from arena_engine.errors import ArenaError
from arena_tournaments.model.entrants import Entrant, Kind, house_entrant
from arena_tournaments.model.settings import LADDER, TournamentSettings, setups_for
from arena_tournaments.readers.tournament_file import gather_settings
from arena_tournaments.schedules.planning import plan_tournament
from arena_tournaments.store import tournaments
from arena_tournaments.store.database import Database, StoreError
from arena_tournaments.store.tournaments import State, Tournament

_FILLER = "greedy"


def find(db: Database, name: str | None) -> Tournament:
    """With an empty name, the ladder. With None, the latest."""
    try:
        return tournaments.find(db, LADDER if name == "" else name)
    except StoreError:
        raise
    except ArenaError as error:
        raise NotFound(str(error)) from None


def listed(db: Database) -> list[Tournament]:
    """Newest first."""
    return [find(db, name) for name in tournaments.names(db)]


def start(contest: Contest, caller: Caller, given: Mapping[str, Any]) -> Tournament:
    """`given` has keys of a tournament file."""
    db, organiser = contest.db, caller.organiser().team
    settings = _settings(contest, given)
    with db.transaction():
        named = [_entrant(contest, spec, organiser) for spec in settings.bots]
        challenger = _entrant(contest, settings.challenger, organiser) if settings.challenger else None
        entered = [*([challenger] if challenger else []), *named, *(_final_entries(db) if settings.entrants else [])]
        distinct = {entrant.label: entrant for entrant in entered}.values()
        entrants = [replace(entrant, id=id) for id, entrant in enumerate(distinct, 1)]
        fillers = [entrant for entrant in entrants if entrant.kind is Kind.HOUSE]
        if not fillers and _leaves_seats_empty(settings, entrants):
            fillers = [replace(house_entrant(_FILLER), id=len(entrants) + 1)]
        plan = plan_tournament(settings, entrants, entrants[0] if challenger else None, fillers)
        stem = "final" if settings.entrants else "tournament"
        tournament = tournaments.create(db, settings.name, plan, on_server=True, stem=stem)
    contest.wake()
    return tournament


def cancel(contest: Contest, caller: Caller, name: str) -> Tournament:
    caller.organiser()
    db = contest.db
    with db.transaction():
        tournament = find(db, name)
        if tournament.is_endless or not tournament.on_server:
            raise ArenaError(f"{tournament.name} is not a tournament that the organiser started on this server.")
        if tournament.state is State.RUNNING:
            tournaments.set_state(db, tournament.id, State.CANCELLED)
    contest.wake()
    return find(db, name)


def is_unfinished(tournament: Tournament) -> bool:
    return tournament.is_endless or tournament.matches_played < tournament.matches_planned


def resume_on_server(db: Database, caller: Caller, tournament: Tournament) -> bool:
    """Hands an unfinished tournament back to its server, which alone has its sandbox and its dialled-in bots.

    False if it is finished, or was never a server's.
    """
    caller.organiser()
    if handed_back := tournament.on_server and is_unfinished(tournament):
        tournaments.set_state(db, tournament.id, State.RUNNING)
    return handed_back


def _settings(contest: Contest, given: Mapping[str, Any]) -> TournamentSettings:
    """What is not given is as on the ladder."""
    limits = contest.limits
    values = {
        "players": contest.setups[0].players,
        "move_time": limits.move_time,
        "bank": limits.bank,
        "start_time": limits.start_time,
        **given,
        "sandbox": contest.wants_sandbox,
    }
    if not given.get("games"):
        setups = [setup for setup in contest.setups if given.get("players", setup.players) in setup.game.seats]
        values["games"] = [setup.game.id for setup in setups or contest.setups]
        values["options"] = given.get("options") or {
            name: value for setup in setups for name, value in setup.options.items()
        }
    return gather_settings(None, values)


def _entrant(contest: Contest, spec: str, organiser: str) -> Entrant:
    if house_bot := contest.house_bot(spec):
        return house_bot
    version = versions.find_playable(contest.db, BotName.look_up(contest.db, spec, organiser))
    if not version.is_upload and version.bot not in contest.connections.connected():
        raise NotNow(f"{version.bot} dials in, and is not connected now.")
    return version.entrant(contest.db)


def _final_entries(db: Database) -> list[Entrant]:
    if waiting := entries.undecided(db):
        raise NotNow(f"{waiting[0].label} is still on trial. Start the final when the trials are over.")
    if not (entered := entries.for_final(db)):
        raise NotNow("No owner has an uploaded bot that passed its trial.")
    return [version.entrant(db) for version in entered]


def _leaves_seats_empty(settings: TournamentSettings, entrants: list[Entrant]) -> bool:
    return any(
        len({entrant.owner for entrant in entrants if entrant.plays(setup.game.id)}) < setup.players
        for setup in setups_for(settings.games, settings.players, settings.options)
    )
