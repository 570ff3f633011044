"""The benchmark's results, a line at a time or as JSON."""

import json
import platform
from collections.abc import Iterable
from dataclasses import asdict

from rich.console import Console

import arena_engine
from arena.bench.row import Bound, Row
from arena_tournaments.bot_files import this_platform
from arena_tournaments.sandbox.machine import usable_cores


def report(console: Console, measuring: Iterable[Row | Bound], as_json: bool) -> bool:
    """Prints each result as it comes, or all as JSON at the end. True if every target is met."""
    machine = {
        "platform": this_platform(),
        "cores": usable_cores(),
        "python": platform.python_version(),
        "engine": "compiled" if arena_engine.COMPILED else "interpreted",
    }
    console.print(", ".join(f"{name}: {value}" for name, value in machine.items()))
    console.print("OpenSpiel plays Hearts: another game, of like size. No other engine plays these five.\n")
    results = []
    for result in measuring:
        results.append(result)
        if isinstance(result, Row):
            _print_row(console, result)
        else:
            _print_bound(console, result)
    if as_json:
        rows = [{**asdict(row), "ratio": row.ratio, "holds": row.holds} for row in results if isinstance(row, Row)]
        scale = [{**asdict(bound), "holds": bound.holds} for bound in results if isinstance(bound, Bound)]
        print(json.dumps({"machine": machine, "rows": rows, "scale": scale}))
    return all(result.holds for result in results)


def _print_row(console: Console, row: Row) -> None:
    slowest = f", slowest game {min(row.by_game.values()) / row.theirs:.2f}" if row.by_game else ""
    console.print(f"{_verdict(row.holds):4} {row.work}: {row.ratio:.2f}{slowest} (must {row.must:g}, aim {row.aim:g})")
    console.print(f"     {row.ours:,.0f} against {row.theirs:,.0f} {row.unit}: {row.peer}", style="dim")


def _print_bound(console: Console, bound: Bound) -> None:
    verdict, limit = ("", "") if bound.most is None else (_verdict(bound.holds), f" (at most {bound.most:g})")
    console.print(f"{verdict:4} {bound.what}: {bound.value:,.{2 if bound.value < 20 else 0}f} {bound.unit}{limit}")


def _verdict(holds: bool) -> str:
    return "ok" if holds else "MISS"
