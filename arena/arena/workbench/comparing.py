"""A comparison of two bots: playing it, its live display, and its verdict."""

import json
import secrets
import signal
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Final

from rich.live import Live
from rich.text import Text

from arena.terminal import INTERRUPTED, err, note, note_build
from arena.wording import describe_setup
from arena.workbench.fault_report import FaultReport
from arena_engine import Setup
from arena_engine.errors import ArenaError, counted
from arena_engine.games import GAMES
from arena_tournaments.bot_files import local_bots
from arena_tournaments.dispatch import running
from arena_tournaments.dispatch.dispatcher import CannotGoOn, drive
from arena_tournaments.dispatch.job import Job
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.keys import Key
from arena_tournaments.model.settings import TournamentSettings, limits_of, setups_for
from arena_tournaments.model.text import printable
from arena_tournaments.ratings.sequential import SequentialTest
from arena_tournaments.schedules.comparison import AgainstCopies, Comparison, Contender
from arena_tournaments.store import tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.store.recorder import Recorder
from arena_tournaments.workers.opening import open_workers

_GAUGE_REACH: Final = 15


def only_setup(settings: TournamentSettings) -> Setup:
    if len(settings.games) != 1:
        raise ArenaError(f"This takes one game. Give --game once, with one of {', '.join(GAMES)}.")
    return setups_for(settings.games, settings.players, settings.options)[0]


def two_bots(settings: TournamentSettings, setup: Setup) -> list[Entrant]:
    bots = local_bots.enter([local_bots.find_bot(spec) for spec in settings.bots], on_build=note_build)
    return running.fitted(bots, [setup], limits_of(settings), None)


def prepare(settings: TournamentSettings, hypotheses: Mapping[str, float]) -> tuple[Comparison, str]:
    """With its seed. `settings` holds two bots, the new one first, and its `deals` is the cap."""
    setup = only_setup(settings)
    test = SequentialTest(setup.sides, setup.game.drops_ties, **hypotheses)
    new, old = two_bots(settings, setup)
    seed = settings.seed or secrets.token_hex(4)
    return Comparison(new, old, setup, test, settings.deals, limits_of(settings), Key.new(seed)), seed


def play(
    comparison: Comparison, settings: TournamentSettings, data: Path, each_step: Callable[[], None] = lambda: None
) -> None:
    """If `settings` has a name, the games are stored under it."""
    with ExitStack() as ending:
        recorder = None
        if settings.name:
            db = Database(data, create=True)
            tournament = running.start(db, comparison.plan, settings.name, settings.name)
            ending.enter_context(running.claim(db, tournament))
            ending.callback(tournaments.discard_if_unplayed, db, tournament.id)
            ending.callback(tournaments.finish, db, tournament.id)
            comparison.plan, recorder = tournaments.load_plan(db, tournament), Recorder(db, tournament)
        with open_workers(settings.workers, settings.ray) as workers:
            drive(Job(comparison, recorder=recorder), workers, each_step)


def compare_bots(settings: TournamentSettings, hypotheses: Mapping[str, float], data: Path, as_json: bool) -> int:
    """Gives the exit status."""
    comparison, seed = prepare(settings, hypotheses)
    new, old = comparison.new.entrant.name, comparison.old.entrant.name
    note(printable(f"{new} against copies of {old}: {describe_setup(comparison.setup)}, seed {seed}."))
    status = _play_live(comparison, settings, data)

    print(json.dumps(summary(comparison, seed, settings.name)) if as_json else verdict(comparison))
    for contender, spec in zip((comparison.new, comparison.old), settings.bots, strict=True):
        note_faults(comparison, contender, spec, seed, data)
    return status


def _play_live(comparison: Comparison, settings: TournamentSettings, data: Path) -> int:
    """The exit status."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with Live(console=err, transient=True, auto_refresh=False) as live:
            play(comparison, settings, data, lambda: live.update(gauge(comparison.test), refresh=True))
    except KeyboardInterrupt:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        return INTERRUPTED
    except CannotGoOn as error:
        note(f"{error.output}{error}")
        return 1
    return 0


def gauge(test: SequentialTest) -> Text:
    """The evidence so far, as a needle between the two verdicts."""
    share = test.llr / (test.upper if test.llr > 0 else -test.lower)
    needle = _GAUGE_REACH + round(_GAUGE_REACH * max(-1, min(1, share)))
    scale = "─" * _GAUGE_REACH + "┼" + "─" * _GAUGE_REACH
    return Text.assemble(
        ("not better ", "red"), (scale[:needle], "dim"), ("●", "bold"), (scale[needle + 1 :], "dim"),
        (" better", "green"), f"  {_difference(test)}, {counted(test.deals, 'deal')}" if test.deals else "",
    )  # fmt: skip


def _difference(test: SequentialTest) -> str:
    return f"{round(test.elo):+} ± {test.error:.0f} Elo"


def verdict(comparison: Comparison) -> str:
    test, new, old = comparison.test, comparison.new.entrant.name, comparison.old.entrant.name
    if not test.deals:
        return "undecided: no deal was finished."
    played = f"{counted(test.deals, 'deal')} ({test.deals * comparison.setup.players} matches)"
    bounds = f"±{test.upper:.2f}" if test.alpha == test.beta else f"{test.lower:+.2f} or {test.upper:+.2f}"
    return printable(f"{test.verdict}: {new} is {_difference(test)} against {old}, after {played}.") + (
        f"\nIt scored {test.score:.1%}, where an equal bot scores {test.expected_score(0):.1%}. "
        f"LLR {test.llr:+.2f} for {test.elo1:g} against {test.elo0:g} Elo; the test stops at {bounds}."
    )


def summary(comparison: Comparison, seed: str, name: str | None) -> dict[str, Any]:
    test, setup = comparison.test, comparison.setup
    return {
        "verdict": test.verdict,
        "new": comparison.new.entrant.name,
        "old": comparison.old.entrant.name,
        "game": setup.game.id,
        "players": setup.players,
        "options": setup.options,
        "elo": round(test.elo, 1),
        "error": round(test.error, 1),
        "score": round(test.score, 4),
        "even_score": round(test.expected_score(0), 4),
        "deals": test.deals,
        "matches": test.deals * setup.players,
        "void_deals": 0,  # No deal is skipped. The key stays for programs that read it.
        "llr": round(test.llr, 3),
        "bound": round(test.upper, 3),
        "lower_bound": round(test.lower, 3),
        "elo0": test.elo0,
        "elo1": test.elo1,
        "alpha": test.alpha,
        "beta": test.beta,
        "faults": {"new": comparison.new.faults, "old": comparison.old.faults},
        "seed": seed,
        "name": name,
    }


def note_faults(comparison: AgainstCopies, contender: Contender, spec: str, seed: str, data: Path) -> None:
    if contender.first_fault is None:
        return
    fault_report = FaultReport.of(comparison.plan, comparison.plan.events[0].id, *contender.first_fault)
    kinds = ", ".join(f"{count} {kind}" for kind, count in contender.faults.most_common())
    faults = counted(contender.faults.total(), "fault")
    note(printable(f"Warning: {contender.entrant.name} had {faults} ({kinds}). A seat with a fault ranks last."))
    note(f"The first: {fault_report.headline()}")
    note(fault_report.save(data, spec, seed))
