"""`arena rate`: ratings for results from anywhere."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from arena.cli import options


class Ties(StrEnum):
    HALF = "half"
    DROP = "drop"


class Method(StrEnum):
    FIT = "fit"
    CLASSIC = "classic"


def rate(
    file: Annotated[
        Path, typer.Argument(metavar="FILE.csv", help="Columns match, bot and rank; optionally deal and game.")
    ],
    prior: Annotated[
        float, typer.Option(metavar="ELO", help="How far apart bots are thought to be before any match.")
    ] = 1000,
    ties: Annotated[
        Ties | None,
        typer.Option(
            case_sensitive=False, help="Count a tie as half a win, or drop it.", show_default="half; drop for dealt"
        ),
    ] = None,
    method: Annotated[
        Method, typer.Option(case_sensitive=False, help="One fit of all matches, or Elo's running update.")
    ] = Method.FIT,
    json: options.Json = False,
    csv: options.Csv = False,
) -> None:
    """Rate results from anywhere, given as a CSV file."""
    from arena.cli.tables import print_tables
    from arena_tournaments.ratings.build import build_table
    from arena_tournaments.readers.results_csv import read_results

    tables = []
    for part in read_results(file):
        table = build_table(
            part.results,
            game=part.game,
            players=part.results.bots.shape[1],
            options={},
            drop_ties=part.drops_ties if ties is None else ties is Ties.DROP,
            prior=prior,
            method=method.value,
            by_seat=False,
        )
        tables.append(table.model_copy(update={"notes": [*table.notes, *part.notes]}))
    print_tables(tables, json=json, csv=csv)


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel=options.TOURNAMENTS)(rate)
