"""The organiser's commands: tokens, the deadline, tournaments and backups."""

from pathlib import Path
from typing import Annotated

import typer

from arena.cli.options import DEFAULT_DATA, SERVER, TOURNAMENTS, Data, Json, Server, Token
from arena.terminal import note
from arena_engine.errors import ArenaError

Name = Annotated[str, typer.Argument(metavar="NAME")]


def register(app: typer.Typer) -> None:
    token = typer.Typer(help="Make, list and revoke tokens, on the server's machine.")
    for name, command in (("add", add_token), ("list", list_tokens), ("revoke", revoke_token)):
        token.command(name)(command)
    app.add_typer(token, name="token", rich_help_panel=SERVER)
    tournaments = typer.Typer(help="List tournaments; watch or cancel one on a server.")
    tournaments.command("list")(list_tournaments)
    tournaments.command()(watch)
    tournaments.command()(cancel)
    app.add_typer(tournaments, name="tournaments", rich_help_panel=TOURNAMENTS)
    app.command(rich_help_panel=SERVER)(deadline)
    app.command(rich_help_panel=SERVER)(backup)


def add_token(
    name: Name,
    organiser: Annotated[
        bool, typer.Option("--organiser", help="It may start tournaments, and act for anyone.")
    ] = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Print a new account's token. It is shown only this once."""
    from arena.contest import accounts
    from arena_tournaments.store.database import Database

    print(accounts.add(Database(data, create=True), name, organiser))
    note(f"It works on the server whose data folder is {data.resolve()}.")


def list_tokens(json: Json = False, data: Data = DEFAULT_DATA) -> None:
    """List the accounts."""
    from arena.cli.display import print_list
    from arena.contest import accounts
    from arena_tournaments.store.database import Database

    people = accounts.listed(Database(data))
    rows = [{"name": each.id, "organiser": each.organiser, "revoked": each.revoked} for each in people]
    print_list("accounts", ("name", "organiser", "revoked"), rows, json)


def revoke_token(name: Name, data: Data = DEFAULT_DATA) -> None:
    """End a person's token, link and sessions, at once. Their team's bots play on until they are retired."""
    from arena.contest import accounts
    from arena_tournaments.store.database import Database

    accounts.revoke(Database(data), name)
    note(f"{name}'s token is revoked.")


def list_tournaments(json: Json = False, data: Data = DEFAULT_DATA, server: Server = None, token: Token = None) -> None:
    """List the tournaments of the data folder, or of a server, newest first."""
    from arena.cli.display import print_list

    if server:
        from arena.client.calls import Client
        from arena_protocol.v1 import arena_pb2 as pb

        with Client(server, token) as client:
            listed = client.stub.ListTournaments(pb.ListTournamentsRequest(), metadata=client.metadata).tournaments
        states = {number: name.rpartition("_")[2].lower() for name, number in pb.TournamentState.items()}
        rows = [
            (
                each.name,
                states[each.state],
                each.matches_played,
                each.matches_planned,
                each.trouble,
            )
            for each in listed
        ]
    else:
        from arena.contest import tournaments
        from arena_tournaments.store.database import Database

        found = tournaments.listed(Database(data))
        rows = [
            (each.name, each.state.value, each.matches_played, each.matches_planned, each.trouble) for each in found
        ]
    columns = ("name", "state", "matches_played", "matches_planned", "trouble")
    shown = columns if any(row[-1] for row in rows) else columns[:-1]
    print_list("tournaments", shown, [dict(zip(columns, row, strict=True)) for row in rows], json)


def watch(name: Name, json: Json = False, server: Server = None, token: Token = None) -> None:
    """Follow a server's tournament to its end, and print its tables."""
    from arena.cli.server_run import follow
    from arena.client.calls import Client
    from arena_tournaments.model.settings import LADDER

    if name == LADDER:
        raise ArenaError("The ladder has no end. `arena ratings` prints it as it stands.")
    with Client(server, token) as client:
        follow(client, name, json)


def cancel(name: Name, server: Server = None, token: Token = None) -> None:
    """Stop a server's tournament. What it has played is kept."""
    from arena.client.calls import Client
    from arena_protocol.v1 import arena_pb2 as pb

    with Client(server, token) as client:
        ended = client.stub.CancelTournament(pb.CancelTournamentRequest(name=name), metadata=client.metadata).tournament
    note(f"{name} is over, with {ended.matches_played:,} of {ended.matches_planned:,} matches played.")


def deadline(
    when: Annotated[
        str, typer.Argument(metavar="WHEN", help="`2027-03-01 17:00` (local), with a zone (`+01:00`), `now` or `none`.")
    ],
    server: Server = None,
    token: Token = None,
) -> None:
    """Set the time at which a server's submissions close."""
    import time
    from datetime import datetime

    from arena.cli.display import local_time
    from arena.client.calls import Client
    from arena_engine.errors import quoted
    from arena_protocol.v1 import arena_pb2 as pb

    text = when.strip().upper()
    try:
        # A date alone could mean the day's start or its end.
        closes = (
            {"NOW": time.time(), "NONE": None}[text] if ":" not in text else datetime.fromisoformat(text).timestamp()
        )
    except (KeyError, ValueError, OverflowError):
        raise ArenaError(f"{quoted(when)} is not a date and a time. Write 2027-03-01 17:00, now or none.") from None
    with Client(server, token) as client:
        client.stub.SetDeadline(pb.SetDeadlineRequest(deadline=closes), metadata=client.metadata)
    note("Submissions stay open." if closes is None else f"Submissions close at {local_time(closes)}.")


def backup(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder.")], data: Data = DEFAULT_DATA
) -> None:
    """Copy the data folder, even while a server is using it. The copy is a data folder too."""
    from arena_tournaments.store.backup import back_up
    from arena_tournaments.store.database import Database

    back_up(Database(data), folder)
    note(f"{folder} is a copy of {data}.")
