"""What the staff watch during a course: `status`, `teams` and `audit`."""

from typing import Annotated

import typer

from arena.cli.contest_access import call, locally, row_of
from arena.cli.options import COURSE, DEFAULT_DATA, Data, Json, Server, Token
from arena_tournaments.model.text import printable


def register(app: typer.Typer) -> None:
    for command in (status, teams, audit):
        app.command(rich_help_panel=COURSE)(command)


def status(json: Json = False, server: Server = None, token: Token = None) -> None:
    """Show a server's workers, its disk, and what is waiting to be played."""
    from json import dumps

    from arena.wording import describe_size

    now = call(server, token, "GetStatus")
    if json:
        figures = {key: getattr(now, key) for key in ("trouble", "busy_workers", "disk_free_bytes", "store_bytes")}
        queue = [{"kind": each.kind, "what": each.what} for each in now.queue]
        print(dumps({**figures, "workers": sum(now.nodes.values()), "nodes": dict(now.nodes), "queue": queue}))
        return
    lines = [
        ("play", f"paused: {now.trouble}" if now.trouble else "on"),
        ("workers", f"{now.busy_workers} of {sum(now.nodes.values())} busy"),
        ("disk", f"{describe_size(now.disk_free_bytes)} free; the store takes {describe_size(now.store_bytes)}"),
        *([(each.kind, each.what) for each in now.queue] or [("queue", "empty")]),
    ]
    for name, text in lines:
        print(printable(f"{name:<12}{text}"))


def teams(
    not_entered: Annotated[bool, typer.Option("--not-entered", help="Only those that have no entry.")] = False,
    identical: Annotated[bool, typer.Option("--identical", help="List the uploads that two teams share.")] = False,
    json: Json = False,
    data: Data = DEFAULT_DATA,
    server: Server = None,
    token: Token = None,
) -> None:
    """List the teams, with their entries, extensions and disqualifications, and any that uploaded the same code."""
    from arena.cli.display import print_list, with_local_times
    from arena.contest.facts import Copy, TeamLine

    if server:
        answer = call(server, token, "ListTeams")
        lines, copies = (
            [row_of(TeamLine, each) for each in answer.teams],
            [row_of(Copy, each) for each in answer.identical],
        )
    else:
        from arena.contest import oversight

        lines, copies = oversight.teams(*locally(data))
    if identical:
        print_list("identical", Copy._fields, [with_local_times(each._asdict(), "submitted") for each in copies], json)
        return
    rows = [
        with_local_times(each._asdict(), "last_submitted", "extension")
        for each in lines
        if not (not_entered and each.entry)
    ]
    rare = [column for column in ("extension", "disqualified", "same_as") if any(row[column] for row in rows)]
    print_list("teams", ("team", "members", "entry", *rare), rows, json)


def audit(
    team: Annotated[str, typer.Option("--team", metavar="TEAM", help="Only what concerns this team.")] = "",
    last: Annotated[int | None, typer.Option(metavar="N", min=1, help="Only the latest lines.")] = None,
    json: Json = False,
    data: Data = DEFAULT_DATA,
    server: Server = None,
    token: Token = None,
) -> None:
    """Print who did what, and when, oldest first."""
    from arena.cli.display import print_list, with_local_times
    from arena_tournaments.store.audit import Line

    def page(before: int | None) -> list[Line]:
        if server:
            return [row_of(Line, each) for each in call(server, token, "ListAudit", before=before, team=team).lines]
        from arena.contest import audit

        return audit.lines(*locally(data), before, team)

    lines: list[Line] = []
    while (last is None or len(lines) < last) and (more := page(lines[-1].id if lines else None)):
        lines += more
    rows = [
        with_local_times(line._asdict(), "time") | ({} if json else {"who": line.actor_name or "(the data folder)"})
        for line in reversed(lines[:last])
    ]
    print_list("audit", ("time", "who", "action", "team", "person", "detail"), rows, json)
