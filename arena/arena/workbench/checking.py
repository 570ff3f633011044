"""`arena check`: a trial on this machine, and its report."""

import math
import secrets
from pathlib import Path
from typing import Final

from rich.table import Table
from rich.text import Text

from arena.terminal import err, note, note_build, out
from arena.wording import describe_setup, describe_time
from arena.workbench.conditions import Conditions
from arena.workbench.fault_report import FaultReport, describe_output
from arena_engine.errors import ArenaError
from arena_tournaments.bot_files import BotPackage, local_bots
from arena_tournaments.bot_files.compiling import BuildFailed
from arena_tournaments.dispatch.dispatcher import drive
from arena_tournaments.dispatch.job import Job
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.faults import FaultKind
from arena_tournaments.model.settings import TournamentSettings
from arena_tournaments.model.text import printable
from arena_tournaments.schedules.trial import Trial
from arena_tournaments.workers.opening import open_workers

# Unless told how many deals to play, a check plays as many of these as fit in the time, and at least one.
DEALS: Final = 10
SECONDS_A_GAME: Final = 2.0


def check_bot(
    spec: str, found: Entrant | BotPackage, settings: TournamentSettings, conditions: Conditions, data: Path
) -> bool:
    """Builds the bot, tries it and prints the report. True if it passes."""
    for game in (setup.game.id for setup in conditions.setups if settings.games):
        if found.games and game not in found.games:
            raise ArenaError(f"{found.name} does not play {game}. It plays {', '.join(found.games)}.")
    for caveat in conditions.caveats:
        note(printable(caveat))
    is_confined = bool(conditions.sandbox and isinstance(found, BotPackage) and found.language)
    try:
        (bot,) = local_bots.enter([found], on_build=note_build, build=not is_confined)
    except ArenaError as error:
        if isinstance(error, BuildFailed) and error.output.strip():
            print(error.output.rstrip())
        print(printable(f"Failed. {error}"))
        return False
    seed = settings.seed or secrets.token_hex(4)
    deals, seconds = (settings.deals, math.inf) if "deals" in settings.model_fields_set else (DEALS, SECONDS_A_GAME)
    trial = Trial(bot, conditions.setups, conditions.limits, deals, False, seconds, seed)
    note(printable(f"Checking {bot.name} against random: {conditions}."))
    with open_workers(0) as workers, err.status("Playing") as status:
        drive(Job(trial, conditions.sandbox), workers, lambda: status.update(f"{_matches(trial)} matches played"))
    _print_summary(trial, bot)
    _print_faults(trial, spec, seed, data)
    if failed := [report.setup.game.id for report in trial.reports.values() if report.fault]:
        print(f"Failed in {', '.join(failed)}.")
    elif reason := trial.reason():
        print(printable(f"Failed: {reason}"))
    else:
        print(f"Passed: {_matches(trial)} matches, no fault.")
    return not trial.reason()


def _matches(trial: Trial) -> int:
    return sum(report.matches for report in trial.reports.values())


def _print_summary(trial: Trial, bot: Entrant) -> None:
    if all(report.fault and report.fault.kind == FaultKind.NO_START for report in trial.reports.values()):
        return
    table = Table("Game", box=None, pad_edge=False)
    for heading in ("Matches", "Moves", "Time per move"):
        table.add_column(heading, justify="right")
    table.add_column("Result")
    for event in trial.plan.events:
        if report := trial.reports.get(event.id):
            effort = report.effort
            pace = describe_time(effort.seconds / effort.moves) if effort.moves else "-"
            result = report.fault.kind if report.fault else "ok"
            row = (describe_setup(event.setup), f"{report.matches:,}", f"{effort.moves:,}", pace, result)
            table.add_row(*row, style="red" if report.fault else None)
        elif obstacle := trial.unreadable.get(event.setup.game.id):
            table.add_row(describe_setup(event.setup), "0", "0", "-", Text(f"sits out: {obstacle}"), style="yellow")
        elif not trial.games or event.setup.game.id in trial.games:
            table.add_row(describe_setup(event.setup), "0", "0", "-", "not reached", style="dim")
    out.print(table)
    if bot.is_program:
        processes = trial.plan.events[0].setup.players
        print(f"Start-up: {describe_time(trial.start_seconds)}, for {processes} processes at once.")


def _print_faults(trial: Trial, spec: str, seed: str, data: Path) -> None:
    """The first fault in full. Those of later games are most often the same mistake, so they get two lines each."""
    faulty = [(event, report, report.faulty) for event, report in trial.reports.items() if report.faulty]
    for number, (event, report, match) in enumerate(faulty):
        fault_report = FaultReport.of(trial.plan, event, match, match.faults[0])
        was_asked = fault_report.fault.kind not in (FaultKind.NO_START, FaultKind.FORFEIT)
        print(f"\n{fault_report.headline()}")
        if number == 0 and was_asked:
            print(f"The position:\n{fault_report.position()}")
        if number == 0 and (output := describe_output(report.output)):
            print(f"The bot's output:\n{output}")
        if was_asked:
            print(fault_report.save(data, spec, seed))
    if faulty:
        print()
