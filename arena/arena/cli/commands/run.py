"""`arena run`, `arena resume` and `arena demo`."""

from pathlib import Path
from typing import Annotated

import typer

from arena.cli import options as shared
from arena.cli.options import DEFAULT_DATA, TOURNAMENTS, Data, Json, RayAddress, Seed, Workers
from arena.terminal import note
from arena_engine.errors import ArenaError


def register(app: typer.Typer) -> None:
    for command in (demo, run, resume):
        app.command(rich_help_panel=TOURNAMENTS)(command)


def run(
    file: Annotated[
        Path | None, typer.Argument(help="A tournament file. Flags override it.", metavar="[FILE.toml]")
    ] = None,
    game: Annotated[list[str] | None, typer.Option(metavar="G", help="Repeatable.", show_default="all")] = None,
    bot: Annotated[
        list[str] | None, typer.Option(metavar="B", help="A house bot, a Python file or a folder. Repeatable.")
    ] = None,
    challenger: Annotated[
        str | None, typer.Option("--challenger", "--gauntlet", metavar="B", help="Play only this bot's line-ups.")
    ] = None,
    entrants: Annotated[bool, typer.Option("--entrants", help="On a server: enter each owner's chosen bot.")] = False,
    players: shared.Players = None,
    option: shared.GameOptions = None,
    deals: Annotated[int | None, typer.Option(metavar="K", help="Deals for each line-up.", show_default="100")] = None,
    max_lineups: Annotated[
        int | None, typer.Option(metavar="N", help="Beyond this, an even subset is played.", show_default="500")
    ] = None,
    seed: Seed = None,
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="What to store it as.")] = None,
    move_time: shared.MoveTime = None,
    bank: shared.Bank = None,
    start_time: shared.StartTime = None,
    sandbox: Annotated[bool, typer.Option("--sandbox", help="Run the bots in the sandbox.")] = False,
    workers: Workers = None,
    ray: RayAddress = None,
    json: Json = False,
    data: Data = DEFAULT_DATA,
    server: shared.Server = None,
    token: shared.Token = None,
) -> None:
    """Play a round robin or a gauntlet, and print its tables."""
    from arena_tournaments.readers.tournament_file import gather_settings, split_options

    flags = {
        "games": game, "bots": bot, "challenger": challenger, "entrants": entrants, "players": players,
        "options": split_options(option), "deals": deals, "max_lineups": max_lineups, "seed": seed, "name": name,
        "move_time": move_time, "bank": bank, "start_time": start_time, "sandbox": sandbox, "workers": workers,
        "ray": ray,
    }  # fmt: skip
    settings = gather_settings(file, flags)
    if server:
        from arena.cli.server_run import run_remotely

        run_remotely(settings, server, token, json)
        return
    if settings.entrants:
        raise ArenaError("--entrants enters the bots of a server. Name it with --server HOST:PORT.")
    from arena.cli.local_run import run_locally

    # A file's paths start from its own folder, and a flag's from the current one.
    if file:
        from arena_tournaments.bot_files.local_bots import beside

        bots = settings.bots if bot else [beside(file, spec) for spec in settings.bots]
        challenger = challenger or (settings.challenger and beside(file, settings.challenger))
        settings = settings.model_copy(update={"bots": bots, "challenger": challenger})
    run_locally(settings, data, json, stem=file.stem[:50] if file else "tournament")


def resume(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The tournament.")],
    workers: Annotated[int | None, typer.Option(metavar="N", min=0, help="As for `run`.")] = None,
    ray: RayAddress = None,
    json: Json = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Finish an interrupted tournament."""
    from arena.cli.local_run import finish
    from arena.contest import tournaments
    from arena.contest.rights import LOCAL_USER
    from arena_tournaments.dispatch.running import check_resumable
    from arena_tournaments.store.database import Database

    db = Database(data)
    tournament = tournaments.find(db, name)
    if tournaments.resume_on_server(db, LOCAL_USER, tournament):
        note(f"{name} is a server's. `arena serve` on this data folder plays what is left of it.")
        return
    if tournaments.is_unfinished(tournament):
        check_resumable(db, tournament)
    finish(db, tournament, workers, ray, json)


def demo(
    deals: Annotated[int, typer.Option(metavar="K", help="Deals of each game.")] = 10,
    seed: Seed = None,
    workers: Workers = None,
    json: Json = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Play a short tournament of all five games: the house bots, and an example bot over gRPC."""
    from importlib.resources import files

    from arena.cli.local_run import run_locally
    from arena_engine import COMPILED
    from arena_tournaments.readers.tournament_file import gather_settings

    example = files("arena_bots") / "examples" / "hasty.py"
    search = "search" if COMPILED else "search:sims=20"
    flags = {"bots": ["random", "greedy", search, str(example)], "deals": deals, "seed": seed, "workers": workers}
    run_locally(gather_settings(None, flags), data, json, stem="demo")
