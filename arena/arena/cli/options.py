"""Flags that several commands share, and the headings of `arena --help`."""

import time
from pathlib import Path
from typing import Annotated, Final

import typer

TOURNAMENTS: Final = "Tournaments"
GAMES: Final = "Games and records"
WORKBENCH: Final = "Writing a bot"
SERVER: Final = "Contests"
COURSE: Final = "Courses"
SETUP: Final = "This machine"

# When the command began, from which a --budget counts.
STARTED: Final = time.monotonic()

DEFAULT_DATA: Final = Path("arena-data")

Data = Annotated[Path, typer.Option("--data", envvar="ARENA_DATA", metavar="DIR", help="The data folder.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Csv = Annotated[bool, typer.Option("--csv", help="Print CSV.")]
Players = Annotated[
    int | None, typer.Option("--players", metavar="N", help="Seats in a match.", show_default="4, or the game's usual")
]
GameOptions = Annotated[list[str] | None, typer.Option("--option", metavar="K=V", help="A game option. Repeatable.")]
RecordedGames = Annotated[
    list[str] | None,
    typer.Option("--game", metavar="PATH", help="A game's files, if the data folder has not played them. Repeatable."),
]
Seed = Annotated[str | None, typer.Option("--seed", metavar="S", help="Fixes the deals, so the run can be repeated.")]
MoveTime = Annotated[
    str | None,
    typer.Option("--move-time", metavar="S", help="Time added by each answer: 2s, 500ms.", show_default="1s"),
]
Bank = Annotated[
    str | None, typer.Option("--bank", metavar="S", help="Spare time that a bot's clock can hold.", show_default="5s")
]
StartTime = Annotated[
    str | None, typer.Option("--start-time", metavar="S", help="Time for a bot to connect.", show_default="30s")
]
Workers = Annotated[
    int | None,
    typer.Option("--workers", metavar="N", help="Ray workers; 0 plays in this process.", show_default="one per core"),
]
RayAddress = Annotated[str | None, typer.Option("--ray", metavar="ADDRESS", help="Play on an existing Ray cluster.")]
Server = Annotated[
    str | None, typer.Option("--server", envvar="ARENA_SERVER", metavar="HOST:PORT", help="An arena server.")
]
Token = Annotated[str | None, typer.Option("--token", envvar="ARENA_TOKEN", metavar="T", help="Your token for it.")]
Matches = Annotated[int | None, typer.Option("--matches", metavar="N", help="End at this many matches in each game.")]
Budget = Annotated[str | None, typer.Option("--budget", metavar="TIME", help="End after this long: 8h, 20min.")]
Until = Annotated[str | None, typer.Option("--until", metavar="TIME", help="End at this time of day: 07:00.")]
