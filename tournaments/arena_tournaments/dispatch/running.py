"""Starting a tournament on this machine, and playing a stored one to its end."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Final

from arena_engine import Setup
from arena_engine.errors import ArenaError, quoted
from arena_tournaments.bot_files import BotPackage, local_bots
from arena_tournaments.dispatch.dispatcher import CannotGoOn, drive
from arena_tournaments.dispatch.job import Job
from arena_tournaments.dispatch.newcomers import with_readable_games
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.plan import Plan
from arena_tournaments.model.settings import TimeLimits, TournamentSettings, limits_of, setups_for
from arena_tournaments.sandbox.sandbox import Sandbox
from arena_tournaments.schedules.field import fitted_house_bots, still_in, without
from arena_tournaments.schedules.planning import find_schedule, plan_tournament
from arena_tournaments.store import tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.store.recorder import Recorder
from arena_tournaments.store.refitter import Refitter
from arena_tournaments.store.tournaments import State, Tournament
from arena_tournaments.workers.workers import Workers

_REFIT_SECONDS: Final = 10.0


def plan_locally(
    settings: TournamentSettings,
    bots: Sequence[Entrant | BotPackage],
    challenger: Entrant | BotPackage | None = None,
    on_build: Callable[[str], None] = lambda name: None,
    seeding: Sequence[str] = (),
    data: Path = Path("arena-data"),
) -> Plan:
    """Checks everything that can be checked before play, the quick things first."""
    setups = setups_for(settings.games, settings.players, settings.options)
    if challenger and challenger not in bots:
        bots = [challenger, *bots]
    # A `build` line would run outside the sandbox, with the rights of whoever asked for one.
    entrants = local_bots.enter(bots, on_build, build=not settings.sandbox)
    leading = entrants[bots.index(challenger)] if challenger else None
    entrants = without(entrants, settings.exclude)
    entrants = fitted(entrants, setups, limits_of(settings), data if settings.sandbox else None)
    return plan_tournament(settings, entrants, still_in(entrants, leading), seeding=seeding, setups=setups)


def fitted(
    entrants: Sequence[Entrant], setups: Sequence[Setup], limits: TimeLimits, sandboxed_from: Path | None
) -> list[Entrant]:
    """Each with the games that it can play. `sandboxed_from` is the data folder, if bots run in the sandbox."""
    if not any(setup.game.is_general for setup in setups):
        return list(entrants)
    sandbox = working_sandbox(sandboxed_from) if sandboxed_from else None
    return with_readable_games(fitted_house_bots(entrants, setups), setups, limits, sandbox)


def start(db: Database, plan: Plan, name: str | None, stem: str) -> Tournament:
    return tournaments.create(db, name, plan, local_bots.manifests_of(list(plan.entrants.values())), stem=stem)


def working_sandbox(data: Path) -> Sandbox:
    sandbox = Sandbox(hidden=(data.absolute(),))
    if problem := sandbox.problem():
        raise ArenaError(problem)
    return sandbox


def changed_bot(db: Database, tournament: Tournament) -> str | None:
    """Names a local bot whose files are not those that the tournament began with, and what differs."""
    entrants = tournaments.entrants(db, tournament.id)
    for id, manifest in tournaments.manifests(db, tournament.id).items():
        if change := local_bots.change_in(entrants[id], manifest):
            return f"{entrants[id].name} is not as it was when {quoted(tournament.name)} began: {change}."
    return None


def check_resumable(db: Database, tournament: Tournament) -> None:
    if change := changed_bot(db, tournament):
        raise ArenaError(f"{change} Put it back, or start a new tournament.")


def claim(db: Database, tournament: Tournament) -> AbstractContextManager[None]:
    """Only one process at a time plays a tournament."""
    return db.exclusively(tournaments.lock_name(tournament.id), f"{quoted(tournament.name)} is being played right now.")


def remaining_job(db: Database, tournament: Tournament, sandbox: Sandbox | None) -> Job:
    schedule = find_schedule(tournament.schedule)(tournaments.load_plan(db, tournament))
    return Job(schedule, sandbox, Recorder(db, tournament))


def play(db: Database, tournament: Tournament, job: Job, workers: Workers, each_step: Callable[[], None]) -> None:
    tournaments.set_state(db, tournament.id, State.RUNNING)
    with Refitter(db, lambda: [tournament.name], _REFIT_SECONDS):
        try:
            drive(job, workers, each_step)
        except CannotGoOn:
            tournaments.set_trouble(db, tournament.name, job.setbacks.trouble)
            raise
    tournaments.finish(db, tournament.id)
