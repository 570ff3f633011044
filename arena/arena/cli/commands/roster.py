"""A contest's people and settings: `roster`, `join` and `contest`.

With --server they call the server. Without it, those that are the organiser's work on the data folder.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from arena.cli.contest_access import call, locally, row_of
from arena.cli.options import COURSE, DEFAULT_DATA, SERVER, Data, Json, Server, Token
from arena.terminal import note
from arena_engine.errors import ArenaError, counted, quoted
from arena_tournaments.model.text import printable

if TYPE_CHECKING:
    from arena.contest.accounts import Credentials
    from arena_protocol.v1 import contest_pb2

Who = Annotated[str, typer.Argument(metavar="PERSON", help="An id, an address or a name.")]
_COLUMNS = ("id", "name", "email", "team", "organiser", "assistant", "revoked")


def register(app: typer.Typer) -> None:
    roster = typer.Typer(help="A contest's people and teams, and their sign-in links.")
    roster.command("import")(import_list)
    roster.command("list")(list_people)
    for command in (move, role, link, remove):
        roster.command()(command)
    roster.command("open")(open_joining)
    roster.command("close")(close_joining)
    roster.command()(invite)
    app.add_typer(roster, name="roster", rich_help_panel=SERVER)
    app.command(rich_help_panel=SERVER)(join)
    app.command(rich_help_panel=SERVER)(contest)
    app.command(rich_help_panel=COURSE)(erase)


def import_list(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A CSV file from Canvas, Moodle or a spreadsheet.")],
    links: Annotated[Path, typer.Option(metavar="OUT.csv", help="Gets each new person's token and link.")],
    column: Annotated[
        list[str] | None, typer.Option(metavar="ROLE=HEADER", help="Roles: id, name, email, team. Repeatable.")
    ] = None,
    remove_missing: Annotated[
        bool, typer.Option("--remove-missing", help="Remove those who were on an earlier list and are not on this.")
    ] = False,
    data: Data = DEFAULT_DATA,
    server: Server = None,
    token: Token = None,
) -> None:
    """Add the people of a class list, and move those whose team changed. Run it again as the class changes."""
    from arena.cli.links_file import links_file
    from arena_tournaments.readers.roster import MAX_BYTES
    from arena_tournaments.readers.text import read_text

    text, columns = read_text(file, MAX_BYTES), _columns(column or ())
    if links.exists() and links.samefile(file):
        raise ArenaError(f"--links {links} is the class list itself. Name another file.")
    with links_file(links) as write:
        if server:
            fields = {"text": text, "source": str(file), "columns": columns, "remove_missing": remove_missing}
            done = call(server, token, "ImportRoster", **fields)
        else:
            from arena.contest import roster

            done = roster.import_list(*locally(data, create=True), text, str(file), columns, remove_missing)
        write(done.added)
    note(f"Added {len(done.added):,} and moved {len(done.moved):,}. {links} has {counted(len(done.added), 'link')}.")
    if done.added:
        note(f"The links begin with {done.added[0].link.partition('/sign-in')[0]}, which `arena contest --url` sets.")
    if done.missing:
        fate = "They are removed." if remove_missing else "They stay in; --remove-missing removes them."
        note(f"Not on this list: {_some(done.missing)}. {fate}")
    if done.revoked:
        note(f"On the list, but removed earlier: {_some(done.revoked)}. `arena roster link` lets one back in.")


def list_people(json: Json = False, data: Data = DEFAULT_DATA, server: Server = None, token: Token = None) -> None:
    """List everyone, or for an entrant their own team."""
    from arena.cli.display import print_list

    if server:
        people = call(server, token, "ListPeople").people
    else:
        from arena.contest import roster

        people = roster.listed(*locally(data))
    print_list("people", _COLUMNS, [{key: getattr(person, key) for key in _COLUMNS} for person in people], json)


def move(
    who: Who,
    team: Annotated[str, typer.Argument(metavar="TEAM", help="It is made if it is new.")],
    data: Data = DEFAULT_DATA,
    server: Server = None,
    token: Token = None,
) -> None:
    """Put a person in another team. They keep their link, and bots stay with the team that owns them."""
    if server:
        person = call(server, token, "MovePerson", person=who, team=team).person
    else:
        from arena.contest import roster

        person = roster.move(*locally(data), who, team)
    note(f"{person.name} is in {person.team}.")


def role(
    who: Who,
    name: Annotated[str, typer.Argument(metavar="ROLE", help="entrant, assistant or organiser.")],
    data: Data = DEFAULT_DATA,
    server: Server = None,
    token: Token = None,
) -> None:
    """Make a person an entrant, an assistant or an organiser."""
    if server:
        person = call(server, token, "SetRole", person=who, role=name).person
    else:
        from arena.contest import roster

        person = roster.set_role(*locally(data), who, roster.role_named(name))
    note(f"{person.name} is an {name.strip().lower()}.")


def erase(who: Who, json: Json = False, data: Data = DEFAULT_DATA, server: Server = None, token: Token = None) -> None:
    """Remove a person's name and address for good, and with a team's last member its code. The results stay."""
    from json import dumps

    from arena.contest.facts import Erasure
    from arena.wording import describe_erasure

    if server:
        done = row_of(Erasure, call(server, token, "ErasePerson", person=who))
    else:
        from arena.contest import erasure

        done = erasure.erase(*locally(data), who)
    print(dumps(done._asdict()) if json else describe_erasure(*done))


def link(
    who: Annotated[
        str, typer.Argument(metavar="[PERSON]", help="An id, an address or a name.", show_default="you")
    ] = "",
    token_only: Annotated[bool, typer.Option("--token-only", help="Leave the link and the sessions.")] = False,
    json: Json = False,
    data: Data = DEFAULT_DATA,
    server: Server = None,
    token: Token = None,
) -> None:
    """Print a new sign-in link and token. The person's old ones stop working, and their team-mates' go on."""
    if server:
        given = call(server, token, "ReplaceLink", person=who, token_only=token_only).credentials
    else:
        from arena.contest import signing_in

        given = (signing_in.replace_token if token_only else signing_in.replace_link)(*locally(data), who)
    _print_credentials(given, json)


def remove(who: Who, data: Data = DEFAULT_DATA, server: Server = None, token: Token = None) -> None:
    """End a person's token, link and sessions. Their team's bots play on until they are retired."""
    if server:
        person = call(server, token, "RemovePerson", person=who).person
    else:
        from arena.contest import roster

        person = roster.remove(*locally(data), who)
    note(f"{person.name} is removed.")


def open_joining(data: Data = DEFAULT_DATA, server: Server = None, token: Token = None) -> None:
    """Print a join link, with which anyone can make a team. It replaces the last one."""
    print(_set_joining(True, data, server, token))


def close_joining(data: Data = DEFAULT_DATA, server: Server = None, token: Token = None) -> None:
    """End the join link, and every team's invitation."""
    _set_joining(False, data, server, token)
    note("Nobody can join by a link.")


def invite(server: Server = None, token: Token = None) -> None:
    """Print a link with which others join your team, in an open contest. It replaces the last one."""
    print(call(server, token, "Invite").link)


def join(
    link: Annotated[str, typer.Argument(metavar="LINK", help="The join link, or a team's invitation.")],
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="Yours. Your team and the organiser see it.")],
    team: Annotated[str, typer.Option("--team", metavar="TEAM", help="With the join link: the new team's name.")] = "",
    email: Annotated[str, typer.Option(metavar="ADDRESS", help="So that the organiser can reach you.")] = "",
    json: Json = False,
    server: Server = None,
) -> None:
    """Enter an open contest, and print your own token and sign-in link."""
    _print_credentials(call(server, None, "Join", link=link, name=name, email=email, team=team).credentials, json)


def contest(
    about: Annotated[Path | None, typer.Option(metavar="FILE.md", help="The front page's text, in Markdown.")] = None,
    url: Annotated[str | None, typer.Option("--url", metavar="URL", help="Where people reach the pages.")] = None,
    practice: Annotated[
        bool | None, typer.Option("--practice/--no-practice", help="Take uploads after the deadline, for practice.")
    ] = None,
    team_size: Annotated[int | None, typer.Option(metavar="N", min=1, max=100, help="For joining by a link.")] = None,
    json: Json = False,
    data: Data = DEFAULT_DATA,
    server: Server = None,
    token: Token = None,
) -> None:
    """Show a contest's settings, and change those that are given."""
    from json import dumps

    from arena_tournaments.readers.text import read_text

    wanted: dict[str, Any] = {"about": about and read_text(about), "url": url, "practice": practice}
    wanted["team_size"] = team_size
    changes = {name: value for name, value in wanted.items() if value is not None}
    if server:
        now = call(server, token, "SetContest" if changes else "GetContest", **changes).settings
    else:
        from arena.contest import settings

        now = settings.change(*locally(data, create=bool(changes)), **changes)
    facts = {name: getattr(now, name) for name in wanted}
    if json:
        print(dumps(facts))
        return
    for name, value in (facts | {"about": now.about.strip().partition("\n")[0] or "none"}).items():
        print(printable(f"{name:<12}{value}"))


def _set_joining(wanted: bool, data: Path, server: str | None, token: str | None) -> str:
    if server:
        return str(call(server, token, "SetJoining", open=wanted).link)
    from arena.contest import joining

    return joining.set_open(*locally(data, create=wanted), wanted)


def _columns(given: Iterable[str]) -> dict[str, str]:
    columns = {}
    for text in given:
        role, _, header = text.partition("=")
        if not header.strip():
            raise ArenaError(f"--column {quoted(text)} names no header. Write it like --column team=Group.")
        columns[role.strip().lower()] = header
    return columns


def _some(people: Any) -> str:
    others = f" and {len(people) - 10:,} more" if len(people) > 10 else ""
    return ", ".join(person.name for person in people[:10]) + others


def _print_credentials(given: "Credentials | contest_pb2.Credentials", as_json: bool) -> None:
    from json import dumps

    facts = {"id": given.person.id, "team": given.person.team, "token": given.token, "link": given.link or None}
    print(dumps(facts) if as_json else "\n".join(f"{name:<7}{value}" for name, value in facts.items() if value))
