"""`arena site`: a tournament's tables and replays as static pages."""

from pathlib import Path
from typing import Annotated, Final

import typer

from arena.cli.options import DEFAULT_DATA, TOURNAMENTS, Data

MOST_REPLAYS: Final = 10_000


def site(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The tournament, or `ladder`.")],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write. Other files in it are left alone.")],
    replays: Annotated[
        int, typer.Option("--replays", metavar="N", min=0, max=MOST_REPLAYS, help="The most replays to include.")
    ] = 100,
    data: Data = DEFAULT_DATA,
) -> None:
    """Write a tournament's tables and replays as static pages."""
    from arena.cli.terminal import note
    from arena.web.site import write_site
    from arena_tournaments.store.database import Database

    first_page, written = write_site(Database(data), name, folder, replays)
    note(f"Wrote the tables, the bots' pages and {written:,} replays. Open:")
    print(first_page)


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel=TOURNAMENTS)(site)
