"""`arena compare`: the live display, and the verdict."""

import json
import secrets
import signal
from pathlib import Path
from typing import Any, Final

from rich.live import Live
from rich.text import Text

from arena.terminal import INTERRUPTED, err, note, note_build
from arena.wording import describe_setup
from arena.workbench.fault_report import FaultReport
from arena_engine.errors import counted
from arena_tournaments.bot_files import local_bots
from arena_tournaments.dispatch.dispatcher import CannotGoOn, drive
from arena_tournaments.dispatch.job import Job
from arena_tournaments.model.keys import Key
from arena_tournaments.model.settings import TournamentSettings, limits_of, setups_for
from arena_tournaments.model.text import printable
from arena_tournaments.ratings.sequential import BOUND, SequentialTest
from arena_tournaments.schedules.comparison import Comparison, Contender
from arena_tournaments.workers.opening import open_workers

_GAUGE_REACH: Final = 15


def compare_bots(settings: TournamentSettings, elo0: float, elo1: float, data: Path, as_json: bool) -> int:
    """Gives the exit status. `settings` holds one game and two bots, the new one first; its `deals` is the cap."""
    (setup,) = setups_for(settings.games, settings.players, settings.options)
    test = SequentialTest(setup.sides, setup.game.drops_ties, elo0, elo1)
    bots = [local_bots.find_bot(spec) for spec in settings.bots]
    new, old = local_bots.enter(bots, on_build=note_build)
    seed = settings.seed or secrets.token_hex(4)
    comparison = Comparison(new, old, setup, test, settings.deals, limits_of(settings), Key.new(seed))
    note(printable(f"{new.name} against copies of {old.name}: {describe_setup(setup)}, seed {seed}."))
    status = _play(comparison, settings)

    print(json.dumps(_summary(comparison, seed)) if as_json else _verdict(comparison))
    for contender, spec in zip((comparison.new, comparison.old), settings.bots, strict=True):
        _note_faults(comparison, contender, spec, seed, data)
    return status


def _play(comparison: Comparison, settings: TournamentSettings) -> int:
    """The exit status."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with (
            open_workers(settings.workers, settings.ray) as workers,
            Live(console=err, transient=True, auto_refresh=False) as live,
        ):
            drive(Job(comparison), workers, lambda: live.update(gauge(comparison.test), refresh=True))
    except KeyboardInterrupt:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        return INTERRUPTED
    except CannotGoOn as error:
        note(f"{error.output}{error}")
        return 1
    return 0


def gauge(test: SequentialTest) -> Text:
    """The evidence so far, as a needle between the two verdicts."""
    needle = _GAUGE_REACH + round(_GAUGE_REACH * max(-1, min(1, test.llr / BOUND)))
    scale = "─" * _GAUGE_REACH + "┼" + "─" * _GAUGE_REACH
    return Text.assemble(
        ("not better ", "red"), (scale[:needle], "dim"), ("●", "bold"), (scale[needle + 1 :], "dim"),
        (" better", "green"), f"  {_difference(test)}, {counted(test.deals, 'deal')}" if test.deals else "",
    )  # fmt: skip


def _difference(test: SequentialTest) -> str:
    return f"{round(test.elo):+} ± {test.error:.0f} Elo"


def _verdict(comparison: Comparison) -> str:
    test, new, old = comparison.test, comparison.new.entrant.name, comparison.old.entrant.name
    if not test.deals:
        return "undecided: no deal was finished."
    played = f"{counted(test.deals, 'deal')} ({test.deals * comparison.setup.players} matches)"
    return printable(f"{test.verdict}: {new} is {_difference(test)} against {old}, after {played}.") + (
        f"\nIt scored {test.score:.1%}, where an equal bot scores {test.expected_score(0):.1%}. "
        f"LLR {test.llr:+.2f} for {test.elo1:g} against {test.elo0:g} Elo; the test stops at ±{BOUND:.2f}."
    )


def _summary(comparison: Comparison, seed: str) -> dict[str, Any]:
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
        "bound": round(BOUND, 3),
        "elo0": test.elo0,
        "elo1": test.elo1,
        "faults": {"new": comparison.new.faults, "old": comparison.old.faults},
        "seed": seed,
    }


def _note_faults(comparison: Comparison, contender: Contender, spec: str, seed: str, data: Path) -> None:
    if contender.first_fault is None:
        return
    fault_report = FaultReport.of(comparison.plan, comparison.plan.events[0].id, *contender.first_fault)
    kinds = ", ".join(f"{count} {kind}" for kind, count in contender.faults.most_common())
    faults = counted(contender.faults.total(), "fault")
    note(printable(f"Warning: {contender.entrant.name} had {faults} ({kinds}). A seat with a fault ranks last."))
    note(f"The first: {fault_report.headline()}")
    note(fault_report.save(data, spec, seed))
