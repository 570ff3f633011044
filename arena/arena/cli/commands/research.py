"""The commands that improve a bot: `tune` and `review`."""

import json as jsonlib
import signal
from typing import Annotated

import typer

from arena.cli import options as shared
from arena.cli.options import WORKBENCH
from arena.terminal import INTERRUPTED, note


def register(app: typer.Typer) -> None:
    for command in (tune, review):
        app.command(rich_help_panel=WORKBENCH)(command)


def tune(
    bot: Annotated[str, typer.Argument(metavar="BOT", help="It reads its parameters from turn.params.")],
    game: Annotated[list[str] | None, typer.Option(metavar="G", help="The game.")] = None,
    param: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUES", help="greed=0..1, depth=1..5:int, rate=0.001..1:log or style=shy,bold."),
    ] = None,
    against: Annotated[str, typer.Option(metavar="B", help="Its copies take the other seats.")] = "greedy",
    trials: Annotated[int, typer.Option(metavar="N", help="Sets of values to try.")] = 40,
    deals: Annotated[int, typer.Option(metavar="K", help="Deals of a trial that is not dropped.")] = 200,
    players: shared.Players = None,
    option: shared.GameOptions = None,
    seed: shared.Seed = None,
    move_time: shared.MoveTime = None,
    bank: shared.Bank = None,
    start_time: shared.StartTime = None,
    workers: shared.Workers = None,
    ray: shared.RayAddress = None,
    json: shared.Json = False,
    data: shared.Data = shared.DEFAULT_DATA,
) -> None:
    """Search a bot's parameters, and measure the best on fresh deals."""
    from arena.wording import describe_setup
    from arena.workbench.search_space import space_of, split_flags
    from arena.workbench.tuning import Tuning
    from arena_tournaments.dispatch.dispatcher import CannotGoOn
    from arena_tournaments.model.text import printable
    from arena_tournaments.readers.tournament_file import gather_settings, split_options

    flags = {
        "games": game, "bots": [bot, against], "players": players, "options": split_options(option), "deals": deals,
        "seed": seed, "move_time": move_time, "bank": bank, "start_time": start_time, "workers": workers, "ray": ray,
    }  # fmt: skip
    search = Tuning(gather_settings(None, flags), space_of(split_flags(param or ())), trials, data)
    duel = f"{search.bot.name} against copies of {search.opponent.name}"
    note(printable(f"Tuning {duel}: {describe_setup(search.setup)}, seed {search.seed}."))
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    status = 0
    try:
        search.run(lambda tried: note(tried.line()))
    except KeyboardInterrupt:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        status = INTERRUPTED
    except CannotGoOn as error:
        note(f"{error.output}{error}")
        status = 1
    if search.tried:
        print(jsonlib.dumps(search.summary()) if json else search.verdict())
        search.note_faults()
    raise typer.Exit(status)


def review(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The tournament, or a server's `ladder`.")],
    bot: Annotated[str, typer.Option("--bot", metavar="B", help="As its table names it.")],
    game: Annotated[str | None, typer.Option(metavar="G", help="Only this game.")] = None,
    matches: Annotated[int, typer.Option(metavar="N", help="How many of its matches to look at, in each game.")] = 40,
    sims: Annotated[int, typer.Option(metavar="N", help="The simulations of search for each move.")] = 200,
    json: shared.Json = False,
    data: shared.Data = shared.DEFAULT_DATA,
    server: shared.Server = None,
    token: shared.Token = None,
) -> None:
    """Find a bot's costliest moves, by kind, with a replay of each."""
    from arena.cli.display import progress_bar
    from arena.review_pages import ReviewPages
    from arena.workbench.reviewing import Review
    from arena.workbench.stored_records import records_of

    with records_of(name, game, data, server, token) as (records, games):
        found = Review(records, games, bot, matches, sims)
    with progress_bar("review", found.size, 0) as show:
        found.run(show)
    pages = ReviewPages(found, name, data)
    pages.write()
    print(jsonlib.dumps(pages.summary()) if json else pages.words())
