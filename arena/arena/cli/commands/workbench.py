"""The commands of a bot's author: `new`, `check`, `compare` and `debug`."""

import os
import shlex
import signal
from pathlib import Path
from typing import Annotated

import typer

from arena.cli import options as shared
from arena.cli.options import WORKBENCH
from arena.terminal import note, note_build
from arena_engine.errors import ArenaError


def register(app: typer.Typer) -> None:
    for command in (new, check, compare, debug):
        app.command(rich_help_panel=WORKBENCH)(command)


def new(
    language: Annotated[
        str,
        typer.Argument(metavar="LANGUAGE", help="python, typescript, javascript, go, rust, java, cpp, llm or game."),
    ],
    folder: Annotated[
        Path,
        typer.Argument(metavar="DIR", help="A new or empty folder, or a file such as fox.cpp. It names the bot."),
    ],
) -> None:
    """Create a working bot in your language, or a working game."""
    from arena_bots.scaffold import create_bot, create_game, language_named

    wanted, of_file = language_named(language), None
    if folder.suffix:  # A folder's bot can be made on Windows too, where this module does not load.
        from arena_tournaments.bot_files import one_file

        of_file = one_file.language_of(folder.name)
    if wanted == "game":
        note(f"Created a game in {create_game(folder)}.")
        note(f"Next: arena games {shlex.quote(os.path.join('.', folder))} --check")
        return
    if of_file and of_file.id == wanted:
        one_file.create(of_file, folder)
        note(f"Created a bot in {folder}.")
    elif wanted == "javascript":
        raise ArenaError(f"A JavaScript bot is one file. Name it so: {folder}.js")
    else:
        note(f"Created a bot in {folder}. Its strategy is in {create_bot(language, folder)}.")
    note(f"Next: arena check {shlex.quote(str(folder))}")


def check(
    bot: Annotated[str, typer.Argument(metavar="BOT", help="A source file, or a folder with a bot.toml.")],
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
    settings = gather_settings(None, flags, for_server=bool(server))
    found = find_bot(bot)
    if server:
        from arena.client.calls import Client

        with Client(server, token) as client:
            conditions = server_conditions(client.info(), settings, data, client.game)
    else:
        conditions = local_conditions(settings, data)
    if not check_bot(bot, found, settings, conditions, data):
        raise typer.Exit(1)


def compare(
    new: Annotated[str, typer.Argument(metavar="NEW", help="The bot on trial. It takes one seat.")],
    old: Annotated[str, typer.Argument(metavar="OLD", help="The bot to beat. Its copies take the others.")],
    game: Annotated[list[str] | None, typer.Option(metavar="G", help="The game.")] = None,
    players: shared.Players = None,
    option: shared.GameOptions = None,
    elo0: Annotated[float, typer.Option(metavar="ELO", help='A lead that counts as "not better".')] = 0.0,
    elo1: Annotated[float, typer.Option(metavar="ELO", help='A lead that counts as "better".')] = 20.0,
    alpha: Annotated[float, typer.Option(metavar="P", help='The chance of "better" for a lead of elo0.')] = 0.05,
    beta: Annotated[float, typer.Option(metavar="P", help='The chance of "not better" for a lead of elo1.')] = 0.05,
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="Keep the games, as this.")] = None,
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
    from arena_tournaments.readers.tournament_file import gather_settings, split_options

    flags = {
        "games": game, "bots": [new, old], "players": players, "options": split_options(option), "deals": max_deals,
        "seed": seed, "move_time": move_time, "bank": bank, "workers": workers, "ray": ray, "name": name,
    }  # fmt: skip
    hypotheses = {"elo0": elo0, "elo1": elo1, "alpha": alpha, "beta": beta}
    raise typer.Exit(compare_bots(gather_settings(None, flags), hypotheses, data, json))


def debug(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Records, as `arena export` writes them.")],
    bot: Annotated[str | None, typer.Argument(metavar="BOT", help="A house bot, a source file or a folder.")] = None,
    seat: Annotated[
        int | None, typer.Option(metavar="N", help="The seat to replay, from 0.", show_default="the one with a fault")
    ] = None,
    match: Annotated[str | None, typer.Option(metavar="ID", help="Choose the record by its match id.")] = None,
    record: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Choose the record by its place.", show_default="1")
    ] = None,
    turn: Annotated[int | None, typer.Option(metavar="N", help="Ask only this turn.")] = None,
    attach: Annotated[bool, typer.Option("--attach", help="In place of BOT, wait for a bot that you start.")] = False,
    seed: Annotated[str | None, typer.Option("--seed", metavar="S", help="The seed of the match's run.")] = None,
    data: shared.Data = shared.DEFAULT_DATA,
    game: shared.RecordedGames = None,
) -> None:
    """Feed one seat of a record to a bot, with no clock, and show where its moves differ."""
    from arena.cli.own_games import OwnGames
    from arena.workbench import recordings
    from arena.workbench.debugging import Rerun, choose_seat
    from arena_tournaments.bot_files import local_bots

    if bot is None and not attach:
        raise ArenaError("Name a BOT to start, or give --attach and start it yourself.")
    found = None if attach or bot is None else local_bots.find_bot(bot)
    recording = recordings.choose_record(file, match, record, OwnGames(game, data))
    seat = choose_seat(recording.replay, seat)
    origin = (
        recordings.origin_from_store(recording, data) if seed is None else recordings.origin_from_seed(recording, seed)
    )
    rerun = Rerun(recording, seat, turn, origin)
    if found:
        local_bots.enter([found], on_build=note_build)
    signal.signal(signal.SIGTERM, lambda number, frame: signal.raise_signal(signal.SIGINT))
    if not rerun.run(found):
        raise typer.Exit(1)
