"""The benchmark's results, as tables or JSON."""

import json
import platform
from collections.abc import Sequence
from dataclasses import asdict

from rich import box
from rich.console import Console
from rich.table import Column, Table

import arena_engine
from arena.bench.row import Bound, Row
from arena_tournaments.bot_files import this_platform
from arena_tournaments.sandbox.machine import usable_cores


def print_report(console: Console, rows: Sequence[Row], bounds: Sequence[Bound], as_json: bool) -> None:
    machine = {
        "platform": this_platform(),
        "cores": usable_cores(),
        "python": platform.python_version(),
        "engine": "compiled" if arena_engine.COMPILED else "interpreted",
    }
    if as_json:
        listed = [{**asdict(row), "ratio": row.ratio, "holds": row.holds} for row in rows]
        scale = [{**asdict(bound), "holds": bound.holds} for bound in bounds]
        print(json.dumps({"machine": machine, "rows": listed, "scale": scale}))
        return
    console.print(", ".join(f"{name}: {value}" for name, value in machine.items()))
    table = _table("Work, and its peer", "Ratio", "Slowest\ngame", "Must", "Aim", "")
    for row in rows:
        slowest = f"{min(row.by_game.values()) / row.theirs:.2f}" if row.by_game else ""
        table.add_row(row.work, f"{row.ratio:.2f}", slowest, f"{row.must:g}", f"{row.aim:g}", _verdict(row.holds))
        table.add_row(f"  {row.ours:,.0f} against {row.theirs:,.0f} {row.unit}\n  {row.peer}", style="dim")
    console.print(table)
    console.print("OpenSpiel plays Hearts: another game, of like size. No other engine plays these five.")
    if bounds:
        table = _table("At scale", "Measured", "At most", "")
        for bound in bounds:
            limit, verdict = ("", "") if bound.most is None else (f"{bound.most:g}", _verdict(bound.holds))
            table.add_row(bound.what, f"{bound.value:,.{2 if bound.value < 20 else 0}f} {bound.unit}", limit, verdict)
        console.print(table)


def _verdict(holds: bool) -> str:
    return "ok" if holds else "MISS"


def _table(first: str, *others: str) -> Table:
    return Table(
        first,
        *(Column(name, justify="right") for name in others),
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        show_edge=False,
        collapse_padding=True,
    )
