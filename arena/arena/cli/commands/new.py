"""`arena new`: a working bot to start from."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.options import WORKBENCH
from arena.cli.terminal import note


def new(
    language: Annotated[str, typer.Argument(metavar="LANGUAGE", help="python, typescript, go, rust, java or cpp.")],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder. The bot is named after it.")],
) -> None:
    """Create a working bot in your language."""
    from arena_bots.scaffold import create_bot

    strategy = create_bot(language, folder)
    note(f"Created a bot in {folder}. Its strategy is in {strategy}.")
    note(f"Next: arena check {shlex.quote(str(folder))}")


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel=WORKBENCH)(new)
