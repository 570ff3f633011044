"""`arena games`: the games, and one game's rules."""

from typing import Annotated

import typer

from arena.cli import options
from arena.cli.terminal import out


def games(
    game: Annotated[str | None, typer.Argument(metavar="[GAME]", help="An id or a published title.")] = None,
) -> None:
    """List the games, or show one game's rules and options."""
    from arena.rulebook import page
    from arena_engine.games import find_game

    if game is None:
        _list_games()
    elif out.is_terminal:
        from rich.markdown import Markdown

        out.print(Markdown(page(find_game(game))))
    else:
        print(page(find_game(game)), end="")


def _list_games() -> None:
    from rich.table import Column, Table

    from arena_engine.games import GAMES

    table = Table(Column("Game", no_wrap=True), "Seats", "Options", "Published as", box=None, pad_edge=False)
    for game in GAMES.values():
        seats = f"{game.seats[0]}-{game.seats[-1]}"
        table.add_row(game.id, seats, ", ".join(option.name for option in game.options), ", ".join(game.titles))
    out.print(table)
    out.print("\n`arena games GAME` shows a game's rules.")


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel=options.GAMES)(games)
