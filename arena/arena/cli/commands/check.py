"""`arena check`."""

from typing import Annotated

import typer

from arena.cli import options as shared


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel=shared.WORKBENCH)(check)


def check(
    bot: Annotated[str, typer.Argument(metavar="BOT", help="A Python file, or a folder with a bot.toml.")],
    game: Annotated[
        list[str] | None, typer.Option(metavar="G", help="Repeatable.", show_default="all that it claims")
    ] = None,
    players: shared.Players = None,
    option: shared.GameOptions = None,
    deals: Annotated[
        int | None, typer.Option(metavar="K", help="Deals of each game.", show_default="10; fewer for a slow bot")
    ] = None,
    seed: shared.Seed = None,
    move_time: shared.MoveTime = None,
    bank: shared.Bank = None,
    start_time: Annotated[str | None, typer.Option(metavar="S", help="Time to connect.", show_default="30s")] = None,
    sandbox: Annotated[bool, typer.Option("--sandbox", help="Run the bot in the sandbox.")] = False,
    data: shared.Data = shared.DEFAULT_DATA,
    server: shared.Server = None,
    token: shared.Token = None,
) -> None:
    """Build a bot and play each of its games. The status is 1 if anything goes wrong."""
    from arena.workbench.checking import check_bot
    from arena.workbench.conditions import local_conditions, server_conditions
    from arena_tournaments.bot_files.local_bots import find_bot
    from arena_tournaments.readers.tournament_file import gather_settings, split_options

    flags = {
        "games": game, "players": players, "options": split_options(option), "deals": deals, "seed": seed,
        "move_time": move_time, "bank": bank, "start_time": start_time, "sandbox": sandbox,
    }  # fmt: skip
    settings = gather_settings(None, flags)
    found = find_bot(bot)
    if server:
        from arena.client import Client

        with Client(server, token) as client:
            conditions = server_conditions(client.info(), settings, data)
    else:
        conditions = local_conditions(settings, data)
    if not check_bot(bot, found, settings, conditions, data):
        raise typer.Exit(1)
