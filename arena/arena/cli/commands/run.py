"""`arena run`, `arena resume`, `arena extend` and `arena demo`."""

from pathlib import Path
from typing import Annotated

import typer

from arena.cli import options as shared
from arena.cli.options import DEFAULT_DATA, TOURNAMENTS, Data, Json, RayAddress, Seed, Workers
from arena.terminal import note
from arena_engine.errors import ArenaError


def register(app: typer.Typer) -> None:
    for command in (demo, run, resume, extend):
        app.command(rich_help_panel=TOURNAMENTS)(command)


def run(
    file: Annotated[
        Path | None, typer.Argument(help="A tournament file. Flags override it.", metavar="[FILE.toml]")
    ] = None,
    game: Annotated[
        list[str] | None,
        typer.Option(
            metavar="G", help="An id, a game's file or folder, or openspiel:NAME. Repeatable.", show_default="the five"
        ),
    ] = None,
    bot: Annotated[
        list[str] | None, typer.Option(metavar="B", help="A house bot, a source file or a folder. Repeatable.")
    ] = None,
    challenger: Annotated[
        str | None, typer.Option("--challenger", "--gauntlet", metavar="B", help="Play only this bot's line-ups.")
    ] = None,
    entrants: Annotated[bool, typer.Option("--entrants", help="On a server: enter each owner's chosen bot.")] = False,
    hold_back: Annotated[
        bool, typer.Option("--hold-back", help="On a server: only organisers see it, until `arena publish`.")
    ] = False,
    players: shared.Players = None,
    option: shared.GameOptions = None,
    deals: Annotated[int | None, typer.Option(metavar="K", help="Deals for each line-up.", show_default="100")] = None,
    max_lineups: Annotated[
        int | None, typer.Option(metavar="N", help="Beyond this, an even subset is played.", show_default="500")
    ] = None,
    schedule: Annotated[
        str | None, typer.Option(metavar="S", help="round-robin, race or knockout.", show_default="round-robin")
    ] = None,
    top: Annotated[
        int | None, typer.Option(metavar="K", help="The places that a race must get right.", show_default="3")
    ] = None,
    seeded_by: Annotated[
        str | None, typer.Option(metavar="NAME", help="The tournament that seeds a knockout.", show_default="lots")
    ] = None,
    matches: shared.Matches = None,
    budget: shared.Budget = None,
    until: shared.Until = None,
    plan: Annotated[bool, typer.Option("--plan", help="Say what it would cost, and store nothing.")] = False,
    exclude: Annotated[list[str] | None, typer.Option(metavar="B", help="Leave out a bot or team. Repeatable.")] = None,
    apart: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="Never seat these together. Repeatable.")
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
    """Play a round robin, a gauntlet, a race or a knockout, and print its tables."""
    from arena_tournaments.readers.tournament_file import gather_settings, split_options

    flags = {
        "games": game, "bots": bot, "challenger": challenger, "entrants": entrants, "players": players,
        "options": split_options(option), "deals": deals, "max_lineups": max_lineups, "seed": seed, "name": name,
        "move_time": move_time, "bank": bank, "start_time": start_time, "sandbox": sandbox, "workers": workers,
        "ray": ray, "schedule": schedule, "top": top, "seeded_by": seeded_by, "matches": matches, "budget": budget,
        "until": until, "exclude": exclude, "apart": apart, "hold_back": hold_back,
    }  # fmt: skip
    settings = gather_settings(file, flags, for_server=bool(server))
    if server:
        from arena.cli.server_run import run_remotely

        run_remotely(settings, server, token, json, only_plan=plan)
        return
    if settings.entrants:
        raise ArenaError("--entrants enters the bots of a server. Name it with --server HOST:PORT.")
    if settings.hold_back:
        raise ArenaError("--hold-back is for a tournament on a server. Name it with --server HOST:PORT.")
    from arena.cli.local_run import estimate_locally, run_locally

    # A file's paths start from its own folder, and a flag's from the current one.
    if file:
        from arena_tournaments.bot_files.local_bots import beside

        bots = settings.bots if bot else [beside(file, spec) for spec in settings.bots]
        challenger = challenger or (settings.challenger and beside(file, settings.challenger))
        settings = settings.model_copy(update={"bots": bots, "challenger": challenger})
    if plan:
        estimate_locally(settings, data, json)
        return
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


def extend(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A finished round robin, gauntlet or race.")],
    deals: Annotated[int | None, typer.Option(metavar="K", help="The new total for each line-up.")] = None,
    bot: Annotated[list[str] | None, typer.Option(metavar="B", help="A further bot. Repeatable.")] = None,
    matches: shared.Matches = None,
    budget: shared.Budget = None,
    until: shared.Until = None,
    workers: Workers = None,
    ray: RayAddress = None,
    json: Json = False,
    data: Data = DEFAULT_DATA,
    server: shared.Server = None,
    token: shared.Token = None,
) -> None:
    """Add deals or bots to a finished tournament, and play only what is missing."""
    from arena_tournaments.readers.tournament_file import gather_settings

    flags = {"deals": deals, "bots": bot, "matches": matches, "budget": budget, "until": until}
    settings = gather_settings(None, {**flags, "workers": workers, "ray": ray})
    if server:
        from arena.cli.server_run import extend_remotely

        extend_remotely(name, settings, server, token, json)
    else:
        from arena.cli.local_run import extend_locally

        extend_locally(name, settings, data, json)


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
    # Four bots are one line-up. With no limit, `dealt` would go on to a run-off, which doubles the wait.
    flags["matches"] = 4 * deals
    run_locally(gather_settings(None, flags), data, json, stem="demo")
