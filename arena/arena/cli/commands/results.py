"""Rating tables and records: `ratings`, `export`, `rate` and `site`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Final

import typer

from arena.cli import options as shared
from arena.cli.commands.verify import verify
from arena.cli.options import DEFAULT_DATA, TOURNAMENTS, Csv, Data, Json, Server, Token
from arena.workbench.seat_rows import Outcome

Game = Annotated[str | None, typer.Option("--game", metavar="G", help="Only this game.")]
AnchorFlag = Annotated[
    str | None, typer.Option("--anchor", metavar="BOT=ELO", help="Measure from this bot, held at this rating.")
]
MOST_REPLAYS: Final = 10_000


def register(app: typer.Typer) -> None:
    for command in (ratings, export, verify, rate, site):
        app.command(rich_help_panel=TOURNAMENTS)(command)


def ratings(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME]...", help="By default the latest, or a server's ladder. Several are pooled."),
    ] = None,
    game: Game = None,
    anchor: AnchorFlag = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="B", help="Refit without this bot's or team's matches. Repeatable.")
    ] = None,
    json: Json = False,
    csv: Csv = False,
    data: Data = DEFAULT_DATA,
    server: Server = None,
    token: Token = None,
) -> None:
    """Print a tournament's rating tables, or those of several together."""
    from arena_engine.general.names import game_id

    game, names = game and game_id(game), names or []
    if server:
        from arena.cli.server_run import print_ratings
        from arena.client.calls import Client
        from arena_protocol.v1.arena_pb2 import GetRatingsRequest

        first, *others = names or [""]
        request = GetRatingsRequest(
            name=first, game=game or "", pooled_with=others, anchor=anchor or "", exclude=exclude
        )
        with Client(server, token) as client:
            print_ratings(client, request, json, csv)
        return
    from arena.cli.rating_tables import print_tables
    from arena.contest import results, tournaments
    from arena.contest.rights import LOCAL_USER
    from arena.terminal import note
    from arena_tournaments.store.database import Database

    db = Database(data)
    pool = [tournaments.find(db, name) for name in names] or [tournaments.find(db, None)]
    if pool[1:] or anchor or exclude:
        tables, bracket = results.pooled_tables(db, LOCAL_USER, pool, game, anchor or "", exclude or []), []
    else:
        tables, bracket = results.rating_tables(db, LOCAL_USER, pool[0], game, refit=True), results.bracket(db, pool[0])
    for each in pool:
        if each.matches_played < each.matches_planned:
            note(f"{each.name} is unfinished: {each.matches_played:,} of {each.matches_planned:,} matches are played.")
    print_tables([table for _, table in tables], json, csv, bracket)


def export(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The tournament.")],
    game: Game = None,
    bot: Annotated[str | None, typer.Option(metavar="B", help="Only this bot's matches, or its rows.")] = None,
    result: Annotated[
        Outcome | None, typer.Option(case_sensitive=False, help="Only where it came first, came last or had a fault.")
    ] = None,
    csv: Annotated[bool, typer.Option("--csv", help="Print CSV, with a row for each seat.")] = False,
    data: Data = DEFAULT_DATA,
    server: Server = None,
    token: Token = None,
) -> None:
    """Print a tournament's records as JSON Lines, in schedule order."""
    from arena.cli.exporting import print_records, print_seats
    from arena.workbench.stored_records import records_of

    with records_of(name, game, data, server, token) as (records, games):
        (print_seats if csv else print_records)(records, games, bot, result)


class Ties(StrEnum):
    HALF = "half"
    DROP = "drop"


class Method(StrEnum):
    FIT = "fit"
    CLASSIC = "classic"


def rate(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="CSV, JSON Lines or PGN.")],
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ROLE=HEADER",
            help="Which column is match, bot, rank, score, deal or game; or bot1, bot2, score1, score2 or winner.",
        ),
    ] = None,
    lower_wins: Annotated[bool, typer.Option("--lower-wins", help="Scores are penalties or times.")] = False,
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
    anchor: AnchorFlag = None,
    from_all: Annotated[
        bool, typer.Option("--from-all", help="Measure from the mean of all bots, and not just the settled ones.")
    ] = False,
    json: shared.Json = False,
    csv: shared.Csv = False,
) -> None:
    """Rate results from anywhere."""
    from arena.cli.rating_tables import print_tables
    from arena_tournaments.ratings.build import build_table
    from arena_tournaments.ratings.table import CENTRE, Anchor
    from arena_tournaments.readers.results import read_results

    tables, held = [], Anchor.parse(anchor) if anchor else None
    parts = read_results(files, column or [], lower_wins)
    if held:
        held.check_among(name for part in parts for name in part.results.names)
    for part in parts:
        table = build_table(
            part.results,
            game=part.game,
            players=part.results.bots.shape[1],
            options={},
            drop_ties=part.drops_ties if ties is None else ties is Ties.DROP,
            prior=prior,
            anchor=held.bot if held else None,
            anchor_elo=held.elo if held else CENTRE,
            from_all=from_all,
            method=method.value,
            by_seat=False,
        )
        tables.append(table.model_copy(update={"notes": [*table.notes, *part.notes]}))
    print_tables(tables, json=json, csv=csv)


def site(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The tournament, or `ladder`.")],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write. Other files in it are left alone.")],
    replays: Annotated[
        int, typer.Option("--replays", metavar="N", min=0, max=MOST_REPLAYS, help="The most replays to include.")
    ] = 100,
    data: Data = DEFAULT_DATA,
) -> None:
    """Write a tournament's tables and replays as static pages."""
    from arena.static_site import write_site
    from arena.terminal import note
    from arena_tournaments.store.database import Database

    first_page, written = write_site(Database(data), name, folder, replays)
    note(f"Wrote the tables, the bots' pages and {written:,} replays. Open:")
    print(first_page)
