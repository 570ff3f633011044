"""`arena milestone` and `arena grades`."""

import re
import sys
from typing import Annotated

import typer

from arena.cli import options as shared
from arena.cli.contest_access import call, locally, row_of
from arena.cli.options import COURSE, DEFAULT_DATA, Csv, Data, Json, Server, Token
from arena.terminal import note
from arena_engine.errors import ArenaError, counted, quoted
from arena_tournaments.model.text import printable

Name = Annotated[str, typer.Argument(metavar="NAME", help="The milestone.")]
Team = Annotated[str, typer.Option("--team", metavar="TEAM", help="For the staff.", show_default="yours")]
Practice = Annotated[bool, typer.Option("--practice", help="On the practice deals.")]


def register(app: typer.Typer) -> None:
    milestone = typer.Typer(help="Targets to score against a bot by a date, and where a team stands.")
    milestone.command()(add)
    milestone.command("list")(list_milestones)
    for command in (records, log, remove):
        milestone.command()(command)
    app.add_typer(milestone, name="milestone", rich_help_panel=COURSE)
    app.command(rich_help_panel=COURSE)(grades)


def add(
    name: Name,
    against: Annotated[str, typer.Option(metavar="BOT", help="A house bot, or an uploaded one, which may be hidden.")],
    score: Annotated[str, typer.Option(metavar="55%", help="The score that passes. Even bots score 50%.")],
    due: Annotated[str, typer.Option(metavar="TIME", help="`2027-03-01 17:00` (local), with a zone, or `now`.")],
    game: Annotated[str, typer.Option("--game", metavar="G", help="One of the ladder's games.")] = "",
    deals: Annotated[int, typer.Option(metavar="K", min=1, max=5000, help="Each is played from every seat.")] = 200,
    players: Annotated[int | None, typer.Option(metavar="N", min=1, max=1000, show_default="the ladder's")] = None,
    option: shared.GameOptions = None,
    server: Server = None,
    token: Token = None,
) -> None:
    """Set a milestone. Every team's entry is marked on the same secret deals when it is due."""
    from arena.cli.display import local_time, parse_time
    from arena_tournaments.readers.tournament_file import split_options

    if (closes := parse_time(due)) is None:
        raise ArenaError("A milestone has to be due at some time.")
    fields = {"game": game, "deals": deals, "players": players, "options": split_options(option)}
    added = call(server, token, "AddMilestone", name=name, against=against, target=_share(score), due=closes, **fields)
    note(f"{name}: score {100 * _share(score):g}% against {added.against} by {local_time(closes)}.")


def list_milestones(team: Team = "", json: Json = False, server: Server = None, token: Token = None) -> None:
    """List the milestones, with where your team stands in each."""
    from arena.cli.display import local_time, print_list, with_local_times
    from arena.contest.facts import Standing
    from arena.wording import describe_score

    rows = []
    for each in (row_of(Standing, row) for row in call(server, token, "ListMilestones", team=team).standings):
        shown = {
            "against": each.against or "a hidden bot",
            "target": f"{100 * each.target:g}%",
            # With its seconds and zone, it would not fit a terminal's line.
            "due": local_time(each.due)[: len("2027-03-01 17:00")],
            "practice": describe_score(each.practice_score, each.practice_error),
            "mark": describe_score(each.score, each.error),
        }
        rows.append(with_local_times(each._asdict(), "due", "submitted") | ({} if json else shown))
    print_list("milestones", ("milestone", "against", "target", "due", "bot", "practice", "mark", "status"), rows, json)


def records(
    name: Name, practice: Practice = False, team: Team = "", server: Server = None, token: Token = None
) -> None:
    """Print your team's matches in a milestone as JSON Lines. Those for the mark wait for the last extension."""
    from arena.client.calls import Client

    with Client(server, token) as client:
        for page in client.ask("ExportAttempt", milestone=name, team=team, practice=practice):
            sys.stdout.writelines(f"{record}\n" for record in page.records)


def log(name: Name, practice: Practice = False, team: Team = "", server: Server = None, token: Token = None) -> None:
    """Print what your team's bot wrote in those matches."""
    from arena.client.calls import Client

    with Client(server, token) as client:
        output = next(client.ask("ExportAttempt", milestone=name, team=team, practice=practice)).output
    print(printable(output, keep="\n\t").rstrip())


def remove(name: Name, server: Server = None, token: Token = None) -> None:
    """Remove a milestone, with its extensions and its marks."""
    call(server, token, "RemoveMilestone", name=name)
    note(f"{name} is removed.")


def grades(
    name: Name,
    csv: Csv = False,
    canvas: Annotated[bool, typer.Option("--canvas", help="Print CSV that Canvas's gradebook imports.")] = False,
    moodle: Annotated[bool, typer.Option("--moodle", help="Print CSV that Moodle's gradebook imports.")] = False,
    points: Annotated[float, typer.Option(metavar="N", help="What a pass is worth.")] = 100,
    partial: Annotated[bool, typer.Option("--partial", help="A lower score earns its share of the target.")] = False,
    wait: Annotated[bool, typer.Option(help="Wait until every team that is due has its mark.")] = True,
    json: Json = False,
    data: Data = DEFAULT_DATA,
    server: Server = None,
    token: Token = None,
) -> None:
    """Print a milestone's grades: a row for each person, those with no entry too."""
    import time

    from arena.cli.display import print_list, with_local_times
    from arena.contest.facts import Grade, Outcome
    from arena.contest.spreadsheets import Layout, grades_csv, points_of
    from arena.wording import describe_score

    def ask() -> tuple[str, list[Grade]]:
        if server:
            answer = call(server, token, "GetGrades", milestone=name)
            return answer.milestone, [row_of(Grade, each) for each in answer.grades]
        from arena.contest import grades, milestones

        db, caller = locally(data)
        return milestones.find(db, name).name, grades.of_people(db, caller, name)

    def teams(status: Outcome) -> int:
        return len({row.team for row in rows if row.status == status})

    if canvas + moodle + json > 1:
        raise ArenaError("Give one of --canvas, --moodle and --json.")
    title, rows = ask()
    if server and wait and teams(Outcome.MARKING):
        note(f"Waiting for the marks of {counted(teams(Outcome.MARKING), 'team')}. --no-wait prints those that are in.")
        while teams(Outcome.MARKING):
            time.sleep(1)
            title, rows = ask()
    if csv or canvas or moodle:
        layout = Layout.CANVAS if canvas else Layout.MOODLE if moodle else Layout.PLAIN
        sys.stdout.buffer.write(grades_csv(title, rows, layout, points, partial).encode())
    else:
        lines = [
            with_local_times(row._asdict(), "due", "submitted")
            | {"points": points_of(row, points, partial)}
            | ({} if json else {"score": describe_score(row.score, row.error)})
            for row in rows
        ]
        print_list("grades", ("id", "name", "team", "status", "score", "close", "points"), lines, json)
    for status, words in ((Outcome.OPEN, "it is not due for"), (Outcome.MARKING, "the server has yet to mark")):
        if teams(status):
            note(f"Some grades are blank: {words} {counted(teams(status), 'team')}.")


def _share(text: str) -> float:
    """A bare number up to 1 is a share already."""
    if not (found := re.fullmatch(r"\s*([0-9]{1,3}(?:[.,][0-9]+)?)\s*(%?)\s*", text)):
        raise ArenaError(f"--score {quoted(text)} is not a score. Write it like 55%.")
    number = float(found[1].replace(",", "."))
    return round(number / 100, 8) if found[2] or number > 1 else number
