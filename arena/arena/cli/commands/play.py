"""`arena play`."""

import secrets
from typing import Annotated

import typer

from arena.cli import options as shared
from arena.cli.terminal import note


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel=shared.GAMES)(play)


def play(
    game: Annotated[str, typer.Argument(metavar="GAME", help="An id or a published title.")],
    bot: Annotated[
        list[str] | None,
        typer.Option(metavar="B", help="An opponent: a house bot, or your own. Repeatable.", show_default="greedy"),
    ] = None,
    seat: Annotated[int, typer.Option(metavar="N", help="Your seat, from 0.")] = 0,
    players: shared.Players = None,
    option: shared.GameOptions = None,
    seed: shared.Seed = None,
) -> None:
    """Play a game yourself, against bots."""
    from arena.workbench.sitting import Sitting
    from arena_engine.games import find_game
    from arena_tournaments.bot_files import local_bots
    from arena_tournaments.model.settings import setups_for
    from arena_tournaments.model.text import printable
    from arena_tournaments.readers.tournament_file import split_options

    (setup,) = setups_for([find_game(game).id], 4 if players is None else players, split_options(option))
    found = [local_bots.find_bot(spec) for spec in bot or ["greedy"]]
    bots = local_bots.enter(found, on_build=lambda name: note(printable(f"Building {name}.")))
    Sitting(setup, seat, bots, seed or secrets.token_hex(4)).play()
