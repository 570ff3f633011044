"""Tournaments on a server: from the organiser's request to a stored plan with every version pinned."""

from collections.abc import Collection

import grpc

from arena.server import finals, registry
from arena.server.accounts import Account
from arena.server.config import Config
from arena.server.errors import Refusal
from arena.server.registry import BotState, Reference
from arena_engine.errors import ArenaError
from arena_protocol.v1 import arena_pb2
from arena_tournaments.bot_files import local_bots
from arena_tournaments.model.entrants import Entrant, Kind, house_entrant
from arena_tournaments.model.settings import TournamentSettings, setups_for
from arena_tournaments.readers.tournament_file import gather_settings
from arena_tournaments.schedules.planning import plan_tournament
from arena_tournaments.store import tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.store.tournaments import State, Tournament

_FILLER = "greedy"


def start(
    db: Database,
    config: Config,
    organiser: Account,
    request: arena_pb2.StartTournamentRequest,
    connected: Collection[str],
) -> Tournament:
    settings = _settings(config, request)
    with db.transaction():
        named = [_entrant(db, spec, organiser, connected) for spec in settings.bots]
        challenger = _entrant(db, settings.challenger, organiser, connected) if settings.challenger else None
        entered = [*([challenger] if challenger else []), *named, *(_final_entries(db) if settings.entrants else [])]
        entrants = local_bots.numbered(list({entrant.label: entrant for entrant in entered}.values()))
        fillers = [entrant for entrant in entrants if entrant.kind is Kind.HOUSE]
        if not fillers and _leaves_seats_empty(settings, entrants):
            fillers = local_bots.numbered([*entrants, house_entrant(_FILLER)])[-1:]
        plan = plan_tournament(settings, entrants, entrants[0] if challenger else None, fillers)
        stem = "final" if settings.entrants else "tournament"
        return tournaments.create(db, settings.name, plan, on_server=True, stem=stem)


def cancel(db: Database, name: str) -> Tournament:
    with db.transaction():
        tournament = tournaments.find(db, name)
        if tournament.is_ladder or not tournament.on_server:
            raise ArenaError(f"{tournament.name} is not a tournament that the organiser started on this server.")
        if tournament.state is State.RUNNING:
            tournaments.set_state(db, tournament.id, State.CANCELLED)
        return tournaments.find(db, name)


def _settings(config: Config, request: arena_pb2.StartTournamentRequest) -> TournamentSettings:
    """What the request leaves out is as on the ladder."""
    limits = config.limits
    values = {
        "players": config.setups[0].players,
        "move_time": limits.move_time,
        "bank": limits.bank,
        "start_time": limits.start_time,
        "sandbox": config.sandbox is not None,
    }
    given = {field.name: value for field, value in request.ListFields()}
    given |= {"games": list(request.games), "bots": list(request.bots), "options": dict(request.options)}
    if not request.games:
        setups = [setup for setup in config.setups if given.get("players", setup.players) in setup.game.seats]
        given["games"] = [setup.game.id for setup in setups or config.setups]
        given["options"] = given["options"] or {
            name: value for setup in setups for name, value in setup.options.items()
        }
    return gather_settings(None, values | given)


def _entrant(db: Database, spec: str, organiser: Account, connected: Collection[str]) -> Entrant:
    if local_bots.is_house_name(spec):
        return local_bots.checked_house_entrant(spec)
    version = registry.find_playable(db, Reference.parse(spec, organiser.name))
    if version.kind is Kind.DIAL_IN and version.bot not in connected:
        raise Refusal(grpc.StatusCode.FAILED_PRECONDITION, f"{version.bot} dials in, and is not connected now.")
    return version.entrant(db)


def _final_entries(db: Database) -> list[Entrant]:
    if waiting := registry.in_state(db, BotState.TRIAL):
        message = f"{waiting[0].bot} v{waiting[0].number} is still on trial. Start the final when the trials are over."
        raise Refusal(grpc.StatusCode.FAILED_PRECONDITION, message)
    if not (entries := finals.entries(db)):
        raise Refusal(grpc.StatusCode.FAILED_PRECONDITION, "No owner has an uploaded bot that passed its trial.")
    return [version.entrant(db) for version in entries]


def _leaves_seats_empty(settings: TournamentSettings, entrants: list[Entrant]) -> bool:
    return any(
        len({entrant.owner for entrant in entrants if entrant.plays(setup.game.id)}) < setup.players
        for setup in setups_for(settings.games, settings.players, settings.options)
    )
