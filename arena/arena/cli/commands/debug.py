"""`arena debug`."""

import signal
from pathlib import Path
from typing import Annotated

import typer

from arena.cli import options as shared
from arena.cli.terminal import note
from arena_engine.errors import ArenaError


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel=shared.WORKBENCH)(debug)


def debug(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Records, as `arena export` writes them.")],
    bot: Annotated[str | None, typer.Argument(metavar="BOT", help="A house bot, a Python file or a folder.")] = None,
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
) -> None:
    """Feed one seat of a record to a bot, with no clock, and show where its moves differ."""
    from arena.workbench import recordings
    from arena.workbench.debugging import Rerun, choose_seat
    from arena_tournaments.bot_files import local_bots
    from arena_tournaments.model.text import printable

    if bot is None and not attach:
        raise ArenaError("Name a BOT to start, or give --attach and start it yourself.")
    found = None if attach or bot is None else local_bots.find_bot(bot)
    recording = recordings.choose_record(file, match, record)
    seat = choose_seat(recording.replay, seat)
    origin = (
        recordings.origin_from_store(recording, data) if seed is None else recordings.origin_from_seed(recording, seed)
    )
    rerun = Rerun(recording, seat, turn, origin)
    if found:
        local_bots.enter([found], on_build=lambda name: note(printable(f"Building {name}.")))
    signal.signal(signal.SIGTERM, lambda number, frame: signal.raise_signal(signal.SIGINT))
    if not rerun.run(found):
        raise typer.Exit(1)
