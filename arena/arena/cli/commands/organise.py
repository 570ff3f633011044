"""The organiser's commands: tokens, the deadline, tournaments and backups."""

import os
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.contest_access import call, locally
from arena.cli.options import DEFAULT_DATA, SERVER, TOURNAMENTS, Data, Json, Server, Token
from arena.terminal import note
from arena_engine.errors import ArenaError

Name = Annotated[str, typer.Argument(metavar="NAME")]


def register(app: typer.Typer) -> None:
    token = typer.Typer(help="Make, list and revoke tokens. The first organiser's is made on the server's machine.")
    for name, command in (("add", add_token), ("list", list_tokens), ("revoke", revoke_token)):
        token.command(name)(command)
    app.add_typer(token, name="token", rich_help_panel=SERVER)
    tournaments = typer.Typer(help="List tournaments; watch or cancel one on a server.")
    tournaments.command("list")(list_tournaments)
    tournaments.command()(watch)
    tournaments.command()(cancel)
    app.add_typer(tournaments, name="tournaments", rich_help_panel=TOURNAMENTS)
    app.command(rich_help_panel=SERVER)(deadline)
    app.command(rich_help_panel=SERVER)(publish)
    app.command(rich_help_panel=SERVER)(backup)


def add_token(
    name: Name,
    organiser: Annotated[
        bool, typer.Option("--organiser", help="It may start tournaments, and act for anyone.")
    ] = False,
    assistant: Annotated[
        bool, typer.Option("--assistant", help="It may read any team's logs and files, and give extensions.")
    ] = False,
    data: Data = DEFAULT_DATA,
    server: Server = None,
    token: Token = None,
) -> None:
    """Print a new account's token. It is shown only this once."""
    if organiser and assistant:
        raise ArenaError("Give --organiser or --assistant, but not both.")
    role = "organiser" if organiser else "assistant" if assistant else "entrant"
    if _is_remote(data, server, token):
        print(call(server, token, "AddPerson", name=name, role=role).credentials.token)
        return
    from arena.contest import roster

    print(roster.add(*locally(data, create=True), name, roster.role_named(role)).token)
    note(f"It works on the server whose data folder is {data.resolve()}.")


def list_tokens(json: Json = False, data: Data = DEFAULT_DATA, server: Server = None, token: Token = None) -> None:
    """List the accounts."""
    from arena.cli.display import print_list

    if _is_remote(data, server, token):
        people = call(server, token, "ListPeople").people
    else:
        from arena.contest import roster

        people = roster.listed(*locally(data))
    marks = ("organiser", "assistant", "revoked")
    rows = [{"name": each.id, **{mark: getattr(each, mark) for mark in marks}} for each in people]
    print_list("accounts", ("name", *marks), rows, json)


def revoke_token(name: Name, data: Data = DEFAULT_DATA, server: Server = None, token: Token = None) -> None:
    """End a person's token, link and sessions, at once. Their team's bots play on until they are retired."""
    if _is_remote(data, server, token):
        call(server, token, "RemovePerson", person=name)
    else:
        from arena.contest import roster

        roster.remove(*locally(data), name)
    note(f"{name}'s token is revoked.")


def _is_remote(data: Path, server: str | None, token: str | None) -> bool:
    """A shell on the server's machine often has ARENA_SERVER set. There the data folder comes first."""
    from arena_tournaments.store.database import FILE_NAME

    is_typed = server != os.environ.get("ARENA_SERVER")
    return bool(server and token) and (is_typed or not (data / FILE_NAME).exists())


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
                each.held_back,
                each.trouble,
            )
            for each in listed
        ]
    else:
        from arena.contest import tournaments
        from arena_tournaments.store.database import Database

        found = tournaments.listed(Database(data))
        rows = [
            (each.name, each.state.value, each.matches_played, each.matches_planned, each.held_back, each.trouble)
            for each in found
        ]
    columns = ("name", "state", "matches_played", "matches_planned", "held_back", "trouble")
    shown = [column for at, column in enumerate(columns) if at < 4 or any(row[at] for row in rows)]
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
    team: Annotated[
        str | None, typer.Option("--for", metavar="TEAM", help="Extend, for this team, the last deadline before WHEN.")
    ] = None,
    milestone: Annotated[
        str | None, typer.Option(metavar="NAME", help="This milestone's, for one team or for all.")
    ] = None,
    final: Annotated[bool, typer.Option("--final", help="With --for: the deadline for the final.")] = False,
    server: Server = None,
    token: Token = None,
) -> None:
    """Set the time at which a server's submissions close, move a milestone, or extend either for one team."""
    from arena.cli.display import local_time, parse_time
    from arena.client.calls import Client
    from arena.wording import describe_extension
    from arena_protocol.v1 import arena_pb2 as pb

    closes = parse_time(when)
    if "" in (team, milestone):  # As from a script's variable that is not set, it must not move everyone's deadline.
        raise ArenaError("--for and --milestone each need a name.")
    if team or milestone:
        moved = call(server, token, "MoveDeadline", time=closes, team=team, milestone=milestone, final=final)
        until = "" if closes is None else local_time(closes)
        note(describe_extension(team or "", moved.milestones, moved.final, until, moved.deals_were_read))
        return
    with Client(server, token) as client:
        client.stub.SetDeadline(pb.SetDeadlineRequest(deadline=closes), metadata=client.metadata)
    note("Submissions stay open." if closes is None else f"Submissions close at {local_time(closes)}.")


def publish(
    name: Name,
    undo: Annotated[bool, typer.Option("--undo", help="Hold it back.")] = False,
    data: Data = DEFAULT_DATA,
    server: Server = None,
    token: Token = None,
) -> None:
    """Show everyone a tournament that was started with --hold-back."""
    if server:
        call(server, token, "PublishTournament", name=name, undo=undo)
    else:
        from arena.contest import tournaments

        tournaments.publish(*locally(data), name, undo)
    note(f"Only organisers can see {name}." if undo else f"{name} is published.")


def backup(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder.")], data: Data = DEFAULT_DATA
) -> None:
    """Copy the data folder, even while a server is using it. The copy is a data folder too."""
    from arena_tournaments.store.backup import back_up
    from arena_tournaments.store.database import Database

    back_up(Database(data), folder)
    note(f"{folder} is a copy of {data}.")
