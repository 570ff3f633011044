"""`arena bench`."""

from typing import Annotated

import typer

from arena.cli.options import SETUP, Json


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel=SETUP)(bench)


def bench(
    scale: Annotated[
        bool, typer.Option("--scale", help="Also a million matches, many bots and a busy server.")
    ] = False,
    size: Annotated[
        float, typer.Option(min=0.001, max=10, help="A factor on every size. Under 1 is only a trial.")
    ] = 1.0,
    check: Annotated[bool, typer.Option("--check", help="Exit with status 1 if a target is missed.")] = False,
    json: Json = False,
) -> None:
    """Measure our speed beside OpenSpiel's and a plain pipe's. It wants two idle cores, and a few minutes."""
    from arena.bench.report import print_report
    from arena.bench.suite import run_suite
    from arena.cli.terminal import note, out

    rows, bounds = run_suite(size, scale, note)
    print_report(out, rows, bounds, json)
    if check and not (all(row.holds for row in rows) and all(bound.holds for bound in bounds)):
        raise typer.Exit(1)
