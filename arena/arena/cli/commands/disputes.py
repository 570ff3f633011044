"""The commands for disputes: `disqualify`, `entries` and `collusion`."""

from pathlib import Path
from typing import IO, Annotated

import typer

from arena.cli.contest_access import call, locally, row_of
from arena.cli.options import COURSE, DEFAULT_DATA, Data, Json, Server, Token
from arena.terminal import note
from arena_engine.errors import ArenaError, counted


def register(app: typer.Typer) -> None:
    for command in (disqualify, entries, collusion):
        app.command(rich_help_panel=COURSE)(command)


def disqualify(
    team: Annotated[str, typer.Argument(metavar="TEAM")],
    reason: Annotated[str, typer.Option(metavar="TEXT", help="The team and the staff see it.")] = "",
    undo: Annotated[bool, typer.Option("--undo", help="Let it back in, with its matches.")] = False,
    data: Data = DEFAULT_DATA,
    server: Server = None,
    token: Token = None,
) -> None:
    """Put a team out of the contest, and fit every table again without its matches."""
    if server:
        call(server, token, "Disqualify", team=team, reason=reason, undo=undo)
    else:
        from arena.contest import disputes

        disputes.disqualify(*locally(data), team, reason, undo)
    fate = "back in, and the tables have" if undo else "disqualified, and the tables leave out"
    note(f"{team} is {fate} its matches. Write any static site again.")


def entries(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder.")],
    milestone: Annotated[str, typer.Option(metavar="NAME", help="Those for it, and not for the final.")] = "",
    data: Data = DEFAULT_DATA,
    server: Server = None,
    token: Token = None,
) -> None:
    """Save every team's entry in a folder of its own, for a plagiarism tool."""
    import tempfile
    import zipfile

    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ArenaError(f"{folder} is not empty. Name a new folder.")
    file: IO[bytes]
    if server:
        from arena.client.calls import Client

        file = tempfile.TemporaryFile()  # noqa: SIM115 (it is closed below)
        with Client(server, token) as client:
            file.writelines(piece.chunk for piece in client.ask("DownloadEntries", milestone=milestone))
    else:
        from arena.contest import plagiarism

        file = plagiarism.entries_archive(*locally(data), milestone)
    try:
        with file, zipfile.ZipFile(file) as archive:
            archive.extractall(folder)
    except OSError as error:
        raise ArenaError(f"{folder} cannot be written: {error.strerror}.") from None
    teams = sum(path.is_dir() for path in folder.iterdir())
    note(f"{folder} has the entries of {counted(teams, 'team')}, and lists them in entries.csv.")


def collusion(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="By default the latest tournament, or a server's ladder.")
    ] = None,
    game: Annotated[str, typer.Option("--game", metavar="G", help="Only this game.")] = "",
    json: Json = False,
    data: Data = DEFAULT_DATA,
    server: Server = None,
    token: Token = None,
) -> None:
    """List the pairs in which one team does better with the other at the table than chance allows."""
    from json import dumps

    from arena.cli.display import print_list
    from arena.contest.facts import Suspect

    if server:
        report = call(server, token, "FindCollusion", tournament=name or "", game=game)
        tested, suspects = report.tested, [row_of(Suspect, each) for each in report.suspects]
    else:
        from arena.contest import disputes

        tested, suspects = disputes.collusion(*locally(data), name, game)
    if json:
        print(dumps({"tested": tested, "pairs": [each._asdict() for each in suspects]}))
    elif suspects:
        rows = [
            each._asdict()
            | {"score": f"{each.score:.0%}", "expected": f"{each.expected:.0%}", "chance": f"{each.chance:.1g}"}
            for each in suspects
        ]
        print_list("pairs", Suspect._fields, rows, as_json=False)
        note(f"That is out of {counted(tested, 'pair')}. It is a reason to read their code, and no proof.")
    else:
        print(
            f"Chance explains all {tested:,} pairs."
            if tested
            else "No two teams have had enough deals together and apart."
        )
