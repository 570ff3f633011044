"""Finding, starting and cancelling a contest's tournaments. Starting one fixes the version of each of its bots."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from arena.contest import audit, entries, versions
from arena.contest.context import Contest
from arena.contest.names import BotName
from arena.contest.refusals import NotFound, NotNow
from arena.contest.rights import LOCAL_USER, Caller
from arena_engine import Game, Setup
from arena_engine.errors import ArenaError, quoted, suggest
from arena_engine.games import GAMES
from arena_tournaments.dispatch.estimate import estimate_by_ladder
from arena_tournaments.model.entrants import Entrant, Kind, house_entrant
from arena_tournaments.model.estimates import Estimate
from arena_tournaments.model.plan import Plan
from arena_tournaments.model.settings import LADDER, TournamentSettings, setups_for
from arena_tournaments.readers.tournament_file import gather_settings
from arena_tournaments.schedules import extension
from arena_tournaments.schedules.field import fitted_house_bots, still_in, without
from arena_tournaments.schedules.planning import plan_tournament
from arena_tournaments.store import disqualifications, final_secrets, tournaments
from arena_tournaments.store.database import Database, StoreError
from arena_tournaments.store.refitter import fit_aside
from arena_tournaments.store.tables import standing_of
from arena_tournaments.store.tournaments import State, Tournament


def find(db: Database, name: str | None) -> Tournament:
    """With an empty name, the ladder. With None, the latest."""
    try:
        return tournaments.find(db, LADDER if name == "" else name)
    except StoreError:
        raise
    except ArenaError as error:
        raise NotFound(str(error)) from None


def visible(db: Database, caller: Caller, name: str | None) -> Tournament:
    """As `find`. To all but the organiser, one that is held back does not exist."""
    if name and not caller.is_organiser and name not in (published := tournaments.published(db)):
        raise NotFound(f"There is no tournament named {quoted(name)}. {suggest(name, published)}")
    return find(db, name if name is not None or caller.is_organiser else tournaments.published(db)[0])


def listed(db: Database, caller: Caller = LOCAL_USER) -> list[Tournament]:
    """Newest first."""
    return [find(db, name) for name in (tournaments.names if caller.is_organiser else tournaments.published)(db)]


def publish(db: Database, caller: Caller, name: str, undo: bool = False) -> Tournament:
    caller.organiser()
    with db.transaction():
        if (tournament := find(db, name)).is_endless:
            raise ArenaError("The ladder is never held back. `arena serve --private` keeps it from visitors.")
        tournaments.set_held_back(db, tournament.id, undo)
        audit.record(db, caller, "held back a tournament" if undo else "published a tournament", detail=tournament.name)
    return find(db, name)


def start(contest: Contest, caller: Caller, given: Mapping[str, Any]) -> Tournament:
    """`given` has keys of a tournament file. A final is dealt from the secret that the server has committed to."""
    db, team = contest.db, caller.organiser().team
    settings = _settings(contest, given)
    seeding = _seeding(db, settings)
    with db.transaction():
        plan = _plan(contest, settings, team, seeding)
        stem = "final" if settings.entrants else "tournament"
        tournament = tournaments.create(db, settings.name, plan, on_server=True, stem=stem)
        if settings.entrants:
            final_secrets.take(db, tournament.id, plan.entrants.values())
        tournaments.set_held_back(db, tournament.id, settings.hold_back)
        audit.record(db, caller, "started a tournament", detail=f"{tournament.name}, a {plan.schedule}")
    contest.wake()
    return replace(tournament, held_back=settings.hold_back)


def estimate(contest: Contest, caller: Caller, given: Mapping[str, Any]) -> Estimate:
    """What `start` would cost."""
    return preview(contest, caller, given)[0]


def preview(contest: Contest, caller: Caller, given: Mapping[str, Any]) -> tuple[Estimate, list[str]]:
    """What `start` would cost, and the bots that it would enter."""
    team, settings = caller.organiser().team, _settings(contest, given)
    plan = _plan(contest, settings, team, _seeding(contest.db, settings))
    return estimate_by_ladder(contest.db, plan), [bot.label for bot in plan.entrants.values()]


def estimate_stored(db: Database, tournament: Tournament) -> Estimate:
    return estimate_by_ladder(db, tournaments.load_plan(db, tournament))


def extend(contest: Contest, caller: Caller, name: str, given: Mapping[str, Any]) -> Tournament:
    """`given` has `bots`, `deals` and the limits, as a tournament file does."""
    db, team = contest.db, caller.organiser().team
    settings, tournament = gather_settings(None, given), find(db, name)
    if not tournament.on_server:
        raise ArenaError(f"{tournament.name} was not played by this server. Extend it with --data, where it was.")
    bots = [_entrant(contest, spec, team) for spec in settings.bots]
    bots = fitted_house_bots(bots, [event.setup for event in tournament.events])
    _check_has_files(db, tournament)
    with db.transaction():
        extended = extension.extend(db, tournament.name, settings, bots)
        audit.record(db, caller, "extended a tournament", detail=tournament.name)
    contest.wake()
    return extended


def commitment(db: Database) -> str:
    """To the secret of the next final. Anyone may see it."""
    return final_secrets.next_commitment(db)


def cancel(contest: Contest, caller: Caller, name: str) -> Tournament:
    caller.organiser()
    db = contest.db
    with db.transaction():
        tournament = find(db, name)
        if tournament.is_endless or not tournament.on_server:
            raise ArenaError(f"{tournament.name} is not a tournament that the organiser started on this server.")
        if tournament.state is State.RUNNING:
            tournaments.set_state(db, tournament.id, State.CANCELLED)
            audit.record(db, caller, "cancelled a tournament", detail=tournament.name)
    contest.wake()
    return find(db, name)


def is_unfinished(tournament: Tournament) -> bool:
    return tournament.state is not State.FINISHED or tournament.matches_played < tournament.matches_planned


def resume_on_server(db: Database, caller: Caller, tournament: Tournament) -> bool:
    """Hands an unfinished tournament back to its server, which alone has its sandbox and its dialled-in bots.

    False if it is finished, or was never a server's.
    """
    caller.organiser()
    if handed_back := tournament.on_server and is_unfinished(tournament):
        _check_has_files(db, tournament)
        with db.transaction():
            tournaments.set_state(db, tournament.id, State.RUNNING)
            audit.record(db, caller, "resumed a tournament", detail=tournament.name)
    return handed_back


def _check_has_files(db: Database, tournament: Tournament) -> None:
    for id in tournaments.erased_entrants(db, tournament.id):
        label = tournaments.entrants(db, tournament.id)[id].label
        raise NotNow(f"The files of {label} were erased, so {tournament.name} cannot go on.")


def _settings(contest: Contest, given: Mapping[str, Any]) -> TournamentSettings:
    """What is not given is as on the ladder."""
    limits, sizes = contest.limits, {setup.players for setup in contest.setups}
    values = {
        "players": sizes.pop() if len(sizes) == 1 else None,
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
    return gather_settings(None, values, for_server=True)


def _offered(contest: Contest, id: str) -> Game:
    """A call never has the server load a game. It has the five, and those that it was started with."""
    games = GAMES | {setup.game.id: setup.game for setup in contest.setups}
    if id not in games:
        raise ArenaError(
            f"{quoted(id)} is not a game of this server's; `arena serve --game` adds one. {suggest(id, games)}"
        )
    return games[id]


def _seeding(db: Database, settings: TournamentSettings) -> list[str]:
    if not settings.seeded_by:
        return []
    earlier = find(db, settings.seeded_by)
    if earlier.held_back and not settings.hold_back:
        raise NotNow(f"{earlier.name} is held back, and the seeds would give it away. Publish it, or add --hold-back.")
    for event in earlier.events:
        fit_aside(db, earlier.name, event)
    return standing_of(db, earlier, refit=False)


def _plan(contest: Contest, settings: TournamentSettings, team: str, seeding: Sequence[str]) -> Plan:
    db = contest.db
    named = [_entrant(contest, spec, team) for spec in settings.bots]
    challenger = _entrant(contest, settings.challenger, team) if settings.challenger else None
    entered = [*([challenger] if challenger else []), *named, *(_final_entries(db) if settings.entrants else [])]
    entrants = without(list({entrant.label: entrant for entrant in entered}.values()), settings.exclude)
    if settings.entrants:
        _check_extensions(db, settings.exclude)
    # A knockout's tables can be short however many bots it has, and a weak filler would blur them.
    is_knockout = settings.schedule == "knockout"
    setups = setups_for([_offered(contest, id) for id in settings.games], settings.players, settings.options)
    entrants, stand_ins = fitted_house_bots(entrants, setups), sorted({each.game.stand_in for each in setups})
    fillers = [bot for bot in entrants if bot.kind is Kind.HOUSE and (bot.name in stand_ins or not is_knockout)]
    if is_knockout or settings.apart or _leaves_seats_empty(setups, entrants):
        unfilled = [each for each in setups if not any(bot.plays(each.game.id) for bot in fillers)]
        for name in sorted({each.game.stand_in for each in unfilled}):
            games = () if len(stand_ins) == 1 else tuple(e.game.id for e in unfilled if e.game.stand_in == name)
            id = 1 + max((bot.id for bot in (*entrants, *fillers)), default=0)
            fillers.append(replace(house_entrant(name), games=games, id=id))
    key = final_secrets.next_key(db, entrants) if settings.entrants else None
    challenger = still_in(entrants, challenger)
    return plan_tournament(settings, entrants, challenger, fillers, seeding=seeding, key=key, setups=setups)


def _entrant(contest: Contest, spec: str, organiser: str) -> Entrant:
    if house_bot := contest.house_bot(spec):
        return house_bot
    version = versions.find_playable(contest.db, BotName.look_up(contest.db, spec, organiser))
    if version.is_hidden:
        raise ArenaError(f"{version.bot} is hidden, and plays only in milestones.")
    if version.owner in disqualifications.reasons(contest.db):
        raise NotNow(f"{version.owner} is disqualified.")
    if not version.is_upload and version.bot not in contest.connections.connected():
        raise NotNow(f"{version.bot} dials in, and is not connected now.")
    return version.entrant(contest.db)


def _check_extensions(db: Database, excluded: Sequence[str]) -> None:
    for team in entries.still_extended(db):
        if team.casefold() not in (name.strip().casefold() for name in excluded):
            until = audit.in_utc(entries.deadline_of(db, team))
            raise NotNow(
                f"{team} has an extension until {until}. Wait for it, or end it with `arena deadline none --for`."
            )


def _final_entries(db: Database) -> list[Entrant]:
    if waiting := entries.undecided(db):
        raise NotNow(f"{waiting[0].label} is still on trial. Start the final when the trials are over.")
    if not (entered := entries.for_final(db)):
        raise NotNow("No owner has an uploaded bot that passed its trial.")
    return [version.entrant(db) for version in entered]


def _leaves_seats_empty(setups: Sequence[Setup], entrants: list[Entrant]) -> bool:
    return any(
        len({entrant.owner for entrant in entrants if entrant.plays(setup.game.id)}) < setup.players for setup in setups
    )
