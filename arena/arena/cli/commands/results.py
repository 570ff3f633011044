"""`arena ratings` and `arena export`: a tournament's results, from the data folder or from a server."""

from typing import Annotated

import typer

from arena.cli.options import DEFAULT_DATA, TOURNAMENTS, Csv, Data, Json, Server, Token

Game = Annotated[str | None, typer.Option("--game", metavar="G", help="Only this game.")]


def register(app: typer.Typer) -> None:
    for command in (ratings, export):
        app.command(rich_help_panel=TOURNAMENTS)(command)


def ratings(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="By default the latest, or a server's ladder.")
    ] = None,
    game: Game = None,
    json: Json = False,
    csv: Csv = False,
    data: Data = DEFAULT_DATA,
    server: Server = None,
    token: Token = None,
) -> None:
    """Print a tournament's rating tables."""
    from arena.cli.tables import print_tables
    from arena.cli.terminal import note
    from arena_engine.games import find_game

    game = game and find_game(game).id
    if server:
        from arena.client import Client

        with Client(server, token) as client:
            tables = client.tables(name, game)
    else:
        from arena_tournaments.store import tournaments
        from arena_tournaments.store.database import Database
        from arena_tournaments.store.tables import current_tables

        db = Database(data)
        tournament = tournaments.find(db, name)
        tables = current_tables(db, tournament, game)
        played, planned = tournament.matches_played, tournament.matches_planned
        if played < planned:
            note(f"{tournament.name} is unfinished: {played:,} of {planned:,} matches are played.")
    print_tables(tables, json=json, csv=csv)


def export(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The tournament.")],
    game: Game = None,
    data: Data = DEFAULT_DATA,
    server: Server = None,
    token: Token = None,
) -> None:
    """Print a tournament's records as JSON Lines, in schedule order."""
    import json

    from arena_engine.games import find_game

    game = game and find_game(game).id
    if server:
        from arena.client import Client

        with Client(server, token) as client:
            for line in client.records(name, game):
                print(line)
    else:
        from arena_tournaments.store import matches, tournaments
        from arena_tournaments.store.database import Database

        db = Database(data)
        for record in matches.records(db, tournaments.find(db, name), game):
            print(json.dumps(record))
