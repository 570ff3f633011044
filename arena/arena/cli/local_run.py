"""Playing on this machine: the plan, the progress bar, Ctrl-C, and the tables at the end."""

import math
import shlex
import signal
import time
from dataclasses import replace
from pathlib import Path
from typing import Final

import typer

from arena.cli.display import progress_bar
from arena.cli.options import DEFAULT_DATA, STARTED
from arena.cli.rating_tables import print_tables
from arena.cli.run_reports import BOUNDS, long_run_warning, print_estimate
from arena.terminal import INTERRUPTED, note, note_build
from arena.wording import describe_span
from arena.workbench.local_plan import plan_of
from arena_engine.errors import ArenaError
from arena_tournaments.bot_files import local_bots
from arena_tournaments.dispatch import running
from arena_tournaments.dispatch.dispatcher import CannotGoOn
from arena_tournaments.dispatch.estimate import seconds_at_most
from arena_tournaments.dispatch.pilot_run import estimate_by_pilot
from arena_tournaments.model.plan import Plan, Terms
from arena_tournaments.model.settings import TournamentSettings
from arena_tournaments.model.text import printable
from arena_tournaments.schedules import extension
from arena_tournaments.store import notes, tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.store.tables import current_tables
from arena_tournaments.store.tournaments import State, Tournament
from arena_tournaments.workers.opening import open_workers
from arena_tournaments.workers.workers import capacity

# From this many matches on, a run says at its start how long its clock could make it.
_MANY_MATCHES: Final = 10_000
# The first blocks are small and slow, so the pace is not judged before this.
_PACE_SECONDS: Final = 10.0


def run_locally(settings: TournamentSettings, data: Path, json: bool, stem: str) -> None:
    """Plays a new tournament. If it has no name, it is named after `stem`."""
    plan = plan_of(settings, data)
    db = Database(data, create=True)
    tournament = running.start(db, replace(plan, budget=_still_left(plan.budget)), settings.name, stem)
    try:
        finish(db, tournament, settings.workers, settings.ray, json)
    except ArenaError:
        # A run that could not begin, as when its cluster is not there, does not use up its name.
        tournaments.discard_if_unplayed(db, tournament.id)
        raise


def estimate_locally(settings: TournamentSettings, data: Path, json: bool) -> None:
    plan = plan_of(settings, data)
    sandbox = running.working_sandbox(data) if plan.sandboxed else None
    with open_workers(settings.workers, settings.ray) as workers:
        note("Timing the bots on some other deals, for a minute at most.")
        print_estimate(estimate_by_pilot(plan, workers, sandbox, opening=_age()), json)


def extend_locally(name: str, settings: TournamentSettings, data: Path, json: bool) -> None:
    db = Database(data)
    tournament = tournaments.find(db, name)
    if tournament.on_server:
        raise ArenaError(f"{name} is a server's. Extend it there, with --server HOST:PORT.")
    running.check_resumable(db, tournament)
    plan = tournaments.load_plan(db, tournament)
    bots = local_bots.enter([local_bots.find_bot(spec) for spec in settings.bots], note_build, not plan.sandboxed)
    bots = running.fitted(bots, [event.setup for event in plan.events], plan.limits, data if plan.sandboxed else None)
    settings = settings.model_copy(update={"budget": _still_left(settings.budget)})
    tournament = extension.extend(db, name, settings, bots, local_bots.manifests_of(bots))
    if tournament.state is State.FINISHED:
        note(f"Nothing is missing from {name}. `--deals K` and `--bot B` add to it.")
    finish(db, tournament, settings.workers, settings.ray, json)


def finish(db: Database, tournament: Tournament, workers: int | None, ray: str | None, json: bool) -> None:
    """Plays what is left of a stored tournament, and prints its tables."""
    name = tournament.name
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with running.claim(db, tournament):
            _play(db, tournaments.find(db, name), workers, ray)
        tournament = tournaments.find(db, name)
        tables = current_tables(db, tournament)
    except (KeyboardInterrupt, CannotGoOn) as error:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        if isinstance(error, CannotGoOn):
            note(f"{error.output}{error}")
        tournament = tournaments.find(db, name)
        of = f" of {tournament.matches_planned:,}" if _is_counted(tournaments.terms_of(db, tournament.id)) else ""
        kept = f"{tournament.matches_played:,}{of} matches are stored"
        note(f"Stopped; {kept}. To carry on: {_command(db, 'resume', name, *(('--ray', ray) if ray else ()))}")
        raise typer.Exit(1 if isinstance(error, CannotGoOn) else INTERRUPTED) from None
    print_tables(tables, json=json, bracket=tournaments.findings_of(db, tournament.id).bracket)
    _note_totals(db, tournament)
    if faulted := next((row.bot for table in tables for row in table.rows if row.faults), None):
        note(f"A bot's output and tracebacks: {_command(db, 'logs', faulted, '--tournament', name)}")


def _note_totals(db: Database, tournament: Tournament) -> None:
    bots = tournaments.entrants(db, tournament.id)
    for event in tournament.events:
        for id, totals in notes.totals(db, event.id).items():
            sums = "; ".join(f"{each.name} {each.total:,.8g} ({each.mean:,.4g} a move)" for each in totals)
            note(printable(f"{bots[id].label} noted in {event.setup.game.id}: {sums}."))


def _play(db: Database, tournament: Tournament, count: int | None, ray: str | None) -> None:
    name, total, done = tournament.name, tournament.matches_planned, tournament.matches_played
    if tournament.state is State.FINISHED and done == total:
        return
    plan = tournaments.load_plan(db, tournament)
    job = running.remaining_job(db, tournament, running.working_sandbox(db.folder) if plan.sandboxed else None)
    with open_workers(count, ray) as workers:
        where = "in this process" if count == 0 and not ray else f"on Ray (workers: {capacity(workers)})"
        note(f"{name}: {_extent(plan, total - done)} among {len(plan.entrants)} bots, {where}.")
        has_clocks = any(bot.is_program for bot in plan.entrants.values())
        is_large = has_clocks and total - done >= _MANY_MATCHES and not plan.has_time_limit
        if is_large and (warning := long_run_warning(None, seconds_at_most(plan, capacity(workers)))):
            note(warning)
        forecast = _Forecast(math.inf if plan.has_time_limit else time.monotonic(), done, total)
        with progress_bar(name, total if _is_counted(plan.terms) else None, done) as show:

            def each_step() -> None:
                show(played := tournaments.matches_played(db, tournament.id))
                forecast.update(played)

            running.play(db, tournament, job, workers, each_step)
    if change := running.changed_bot(db, tournament):
        note(f"Warning: {change} Some matches may have been played by the changed bot.")


class _Forecast:
    """Says once, as soon as the pace is known, if a run will take hours."""

    def __init__(self, began: float, done: int, total: int) -> None:
        self._began, self._done, self._total = began, done, total
        self._latest = done

    def update(self, played: int) -> None:
        took, is_news, self._latest = time.monotonic() - self._began, played > self._latest, played
        if is_news and took >= _PACE_SECONDS:
            if warning := long_run_warning(took * (self._total - played) / (played - self._done)):
                note(warning.replace("It will", "At this pace it will"))
            self._began = math.inf


def _is_counted(terms: Terms) -> bool:
    """Whether it has a number of matches to reach, and not just a time."""
    return terms.matches is not None or not terms.is_uncapped


def _extent(plan: Plan, matches: int) -> str:
    about = BOUNDS.get(plan.schedule, "")
    limits = [f"{about}{matches:,} matches"] if _is_counted(plan.terms) else []
    if plan.has_time_limit:
        limits.append(f"{describe_span(plan.seconds_left(time.time()))} of play")
    return " or ".join(limits)


def _age() -> float:
    """How long this command has run."""
    return time.monotonic() - STARTED


def _still_left(budget: float | None) -> float | None:
    return budget and budget - _age()


def _command(db: Database, *words: str) -> str:
    data = () if db.folder == DEFAULT_DATA.absolute() else ("--data", str(db.folder))
    return shlex.join(("arena", *words, *data))
