"""What earlier releases left in tests/release/kept, and what today's commands and routes answer about it."""

import contextlib
import gzip
import io
import json
import shutil
import tarfile
from dataclasses import asdict

from rich.console import Console

from arena.bench.report import report
from arena.bench.row import Bound, Row
from arena.workbench.doctor import check_engine
from support import ROOT, arena
from support.browser import fetch
from support.server import Server
from support.surface import json_facts

KEPT = ROOT / "tests" / "release" / "kept"
RELEASES = sorted(KEPT.glob("[0-9]*"), key=lambda folder: [int(part) for part in folder.name.split(".")])
# A finished tournament with faults, an interrupted one, and a server's ladder.
TOURNAMENTS = ("cup", "half", "ladder")
LADDER_FLAGS = ("--game", "take-that", "--players", 3, "--house", "random", "--workers", 0, "--no-sandbox")
# Since 1.1.0 a release also keeps a course, in a data folder of its own. These are read from it, by these people.
COURSE = "course-data"
COURSE_QUESTIONS = {
    "staff": (
        "audit --json",
        "roster list --json",
        "teams --json",
        "bots list --all --json",
        "milestone list --json",
        "milestone records week-1 --team reds",
        "grades week-1 --json",
        *(f"{command} {name}" for command in ("export", "ratings --json") for name in ("final", "show", "duels")),
    ),
    "fox": ("challenge --json", "milestone list --json"),
}


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


class Release:
    """A working copy of one release's files and data folder."""

    def __init__(self, kept, folder):
        self.kept, self.folder = kept, folder
        shutil.copytree(kept / "files", folder, dirs_exist_ok=True)
        with tarfile.open(kept / "data.tar.gz") as archive:
            # Python 3.11.2, which Debian 12 has, knows no filters.
            archive.extraction_filter = getattr(tarfile, "data_filter", None)
            archive.extractall(folder)
        self.seen = json.loads(gzip.decompress((kept / "seen.json.gz").read_bytes()))

    def arena(self, *words):
        return arena(*words, cwd=self.folder).stdout

    def records(self, name, *flags):
        return json_lines(self.arena("export", name, *flags))

    def server(self, ladder_deals):
        return Server(self.folder, *LADDER_FLAGS, "--ladder-deals", ladder_deals, data=self.folder / "arena-data")


def course_server(folder, ladder_deals=0):
    return Server(folder, *LADDER_FLAGS, "--ladder-deals", ladder_deals, data=folder / COURSE)


def course_answers(server):
    """Times are printed in the reader's zone, which is therefore fixed."""
    return {
        f"{who}: {line}": json_lines(server.arena(who, *line.split(), env={"TZ": "UTC"}).stdout)
        for who, lines in COURSE_QUESTIONS.items()
        for line in lines
    }


def course_facts(server):
    """The shape of what 1.1.0 added for programs, beyond the course's answers."""
    folder = server.folder
    server.arena("staff", "entries", "entries")
    tables = {"entries.csv": (folder / "entries" / "entries.csv").read_text("utf-8-sig")}
    for line in ("grades week-1 --csv", "grades week-1 --canvas", "grades week-1 --moodle", "export final --csv"):
        tables[f"arena {line}"] = server.arena("staff", *line.split()).stdout
    facts = {fact for source, text in tables.items() for fact in _columns(source, text)}
    for line in ("status --json", "info --json", "run --bot greedy --bot random --plan --json"):
        facts |= json_facts(f"arena {line}", json_lines(server.arena("staff", *line.split()).stdout))
    for line in (
        "review final --bot reds/noter --matches 4 --sims 20 --json",
        "tune noter.py --game take-that --param bold=0..1 --trials 1 --deals 4 --seed 1 --workers 0 --json",
    ):
        facts |= json_facts(f"arena {line}", json_lines(arena(*line.split(), "--data", COURSE, cwd=folder).stdout))
    metrics = fetch(f"{server.pages}/metrics").text.splitlines()
    return facts | {f"/metrics has {line.split()[0]}" for line in metrics if line.startswith("arena_")}


def _columns(source, text):
    return (f"{source}: column {place} is {name}" for place, name in enumerate(text.splitlines()[0].split(","), 1))


def answer_facts(release, server):
    """The shape of all that is printed or served for programs."""
    return {*_printed(release, server), *_served(server.pages)}


def _printed(release, server):
    (release.folder / "cup.jsonl").write_text(release.arena("export", "cup"))
    local = (
        "export cup",
        "ratings cup --json",
        "rate results.csv --json",
        "replay cup.jsonl --json",
        "compare greedy random --game take-that --max-deals 2 --workers 0 --seed 1 --json",
        "token list --json",
        "tournaments list --json",
    )
    for line in local:
        yield from json_facts(f"arena {line}", json_lines(release.arena(*line.split())))
    for line in ("bots list --json", "info --json"):
        yield from json_facts(f"arena {line}", json_lines(server.arena("root", *line.split()).stdout))
    yield from _columns("arena ratings --csv", release.arena("ratings", "cup", "--csv"))

    # These two commands take long, so their output is made from its parts.
    yield from json_facts("arena doctor --json", asdict(check_engine()), ".checks[]")
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        report(Console(quiet=True), [Row("work", "peer", "unit", 2, 1, 1, 2), Bound("what", 1, "unit", 2)], True)
    yield from json_facts("arena bench --json", json.loads(printed.getvalue()))


def _served(pages):
    def get(path):
        answer = fetch(pages + path)
        assert answer.status == 200, path
        return answer

    # Links that people have saved hold these ids: the cup, its first table, and its bot that has faults.
    table = "/tournaments/1/tables/1"
    both = ("/tournaments", "/tournaments/1", "/tournaments/ladder", f"{table}/bots/3", f"{table}/deals/0/0")
    matches = f"{table}/bots/3/matches"
    for path in (*both, "/tournaments/1/tables.json", f"{table}.json", matches, f"{matches}?faults=1&opponent=1"):
        yield from json_facts(f"GET /api{path}", get(f"/api{path}").json)
    for path in ("/", *both, table, "/games", "/games/dealt", "/games/dealt/play", f"/api{table}.csv"):
        yield f"GET {path}: {get(path).headers.get_content_type()}"
    missing = fetch(f"{pages}/api/tournaments/999")
    yield from json_facts(f"GET /api/tournaments/999, status {missing.status}", missing.json)

    def played(source, game):
        """The other keys are for our own page."""
        return json_facts(source, {key: game[key] for key in ("id", "turn", "moves", "ranks", "steps")})

    wanted = {"game": "take-that", "players": 2, "options": {"rounds": 1}, "opponent": "random", "seat": 0}
    game = fetch(f"{pages}/api/play", wanted).json
    yield from played("POST /api/play", game)
    yield from played("GET /api/play/ID", get(f"/api/play/{game['id']}").json)
    while game["moves"]:
        move = {"turn": game["turn"], "move": game["moves"][0]["move"]}
        game = fetch(f"{pages}/api/play/{game['id']}/moves", move).json
        yield from played("POST /api/play/ID/moves", game)
