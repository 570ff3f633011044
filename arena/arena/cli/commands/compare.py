"""`arena compare`."""

from typing import Annotated

import typer

from arena.cli import options as shared
from arena_engine.errors import ArenaError


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel=shared.WORKBENCH)(compare)


def compare(
    new: Annotated[str, typer.Argument(metavar="NEW", help="The bot on trial. It takes one seat.")],
    old: Annotated[str, typer.Argument(metavar="OLD", help="The bot to beat. Its copies take the others.")],
    game: Annotated[list[str] | None, typer.Option(metavar="G", help="The game.")] = None,
    players: shared.Players = None,
    option: shared.GameOptions = None,
    elo0: Annotated[float, typer.Option(metavar="ELO", help='A lead that counts as "not better".')] = 0.0,
    elo1: Annotated[float, typer.Option(metavar="ELO", help='A lead that counts as "better".')] = 20.0,
    max_deals: Annotated[
        int, typer.Option(metavar="K", min=1, max=10_000_000, help='Say "undecided" after this many.')
    ] = 10_000,
    seed: shared.Seed = None,
    move_time: shared.MoveTime = None,
    bank: shared.Bank = None,
    workers: shared.Workers = None,
    ray: shared.RayAddress = None,
    json: shared.Json = False,
    data: shared.Data = shared.DEFAULT_DATA,
) -> None:
    """Play until it is clear whether NEW is better than OLD."""
    from arena.workbench.comparing import compare_bots
    from arena_engine.games import GAMES
    from arena_tournaments.readers.tournament_file import gather_settings, split_options

    flags = {
        "games": game, "bots": [new, old], "players": players, "options": split_options(option), "deals": max_deals,
        "seed": seed, "move_time": move_time, "bank": bank, "workers": workers, "ray": ray,
    }  # fmt: skip
    settings = gather_settings(None, flags)
    if len(settings.games) != 1:
        raise ArenaError(f"A comparison is of one game. Give --game once, with one of {', '.join(GAMES)}.")
    compare_bots(settings, elo0, elo1, data, json)
