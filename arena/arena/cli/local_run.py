"""What `run`, `resume` and `demo` share: the progress bar, Ctrl-C, and the tables at the end."""

import shlex
import signal
from pathlib import Path

import typer

from arena.cli.display import progress_bar
from arena.cli.options import DEFAULT_DATA
from arena.cli.rating_tables import print_tables
from arena.terminal import INTERRUPTED, note, note_build
from arena_engine.errors import ArenaError
from arena_tournaments.bot_files import local_bots
from arena_tournaments.dispatch import running
from arena_tournaments.dispatch.dispatcher import CannotGoOn
from arena_tournaments.model.settings import TournamentSettings
from arena_tournaments.store import tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.store.tables import current_tables
from arena_tournaments.store.tournaments import Tournament
from arena_tournaments.workers.opening import open_workers
from arena_tournaments.workers.workers import capacity


def run_locally(settings: TournamentSettings, data: Path, json: bool, stem: str) -> None:
    """Plays a new tournament. If it has no name, it is named after `stem`."""
    bots = [local_bots.find_bot(spec) for spec in settings.bots]
    challenger = local_bots.find_bot(settings.challenger) if settings.challenger else None
    plan = running.plan_locally(settings, bots, challenger, on_build=note_build)
    if plan.sandboxed:
        running.working_sandbox(data)
    db = Database(data, create=True)
    tournament = running.start(db, plan, settings.name, stem)
    try:
        finish(db, tournament, settings.workers, settings.ray, json)
    except ArenaError:
        # A run that could not begin, as when its cluster is not there, does not use up its name.
        tournaments.discard_if_unplayed(db, tournament.id)
        raise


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
        kept = f"{tournament.matches_played:,} of {tournament.matches_planned:,} matches are stored"
        note(f"Stopped; {kept}. To carry on: {_command(db, 'resume', name, *(('--ray', ray) if ray else ()))}")
        raise typer.Exit(1 if isinstance(error, CannotGoOn) else INTERRUPTED) from None
    print_tables(tables, json=json)
    if faulted := next((row.bot for table in tables for row in table.rows if row.faults), None):
        note(f"A bot's output and tracebacks: {_command(db, 'logs', faulted, '--tournament', name)}")


def _play(db: Database, tournament: Tournament, count: int | None, ray: str | None) -> None:
    name, total, done = tournament.name, tournament.matches_planned, tournament.matches_played
    if done == total:
        tournaments.set_state(db, tournament.id, tournaments.State.FINISHED)
        return
    plan = tournaments.load_plan(db, tournament)
    job = running.remaining_job(db, tournament, running.working_sandbox(db.folder) if plan.sandboxed else None)
    with open_workers(count, ray) as workers:
        where = "in this process" if count == 0 and not ray else f"on Ray (workers: {capacity(workers)})"
        note(f"{name}: {total - done:,} matches among {len(plan.entrants)} bots, {where}.")
        with progress_bar(name, total, done) as show:
            running.play(db, tournament, job, workers, lambda: show(tournaments.matches_played(db, tournament.id)))
    if change := running.changed_bot(db, tournament):
        note(f"Warning: {change} Some matches may have been played by the changed bot.")


def _command(db: Database, *words: str) -> str:
    data = () if db.folder == DEFAULT_DATA.absolute() else ("--data", str(db.folder))
    return shlex.join(("arena", *words, *data))
