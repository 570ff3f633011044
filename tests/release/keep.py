"""Writes this version's folder in tests/release/kept, which every later release is tested against."""

import csv
import gzip
import io
import json
import shutil
import socket
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from arena_tournaments.bot_files import local_bots
from arena_tournaments.dispatch import running
from arena_tournaments.model.settings import TournamentSettings
from arena_tournaments.store import tournaments
from arena_tournaments.store.database import FILE_NAME, Database
from arena_tournaments.workers.opening import open_workers
from support import ROOT, arena, eventually, surface
from support.kept import (
    COURSE,
    KEPT,
    LADDER_FLAGS,
    RELEASES,
    TOURNAMENTS,
    Release,
    answer_facts,
    course_answers,
    course_facts,
    course_server,
    json_lines,
)
from support.server import Server

LADDER_DEALS = 2


def interrupt_a_tournament(data):
    """Stops it as Ctrl-C does, as soon as any of it is stored."""

    def stop():
        if tournaments.matches_played(db, half.id):
            raise KeyboardInterrupt

    db = Database(data)
    settings = TournamentSettings(bots=["greedy", "random", "search:sims=4"], players=3, deals=2, seed="kept")
    plan = running.plan_locally(settings, [local_bots.find_bot(spec) for spec in settings.bots])
    half = running.start(db, plan, "half", "half")
    with suppress(KeyboardInterrupt), open_workers(0, None) as workers:
        running.play(db, half, running.remaining_job(db, half, None), workers, stop)


def fill_a_ladder(work):
    """Gives the token of the entrant, whose bot is fox."""
    with Server(work, *LADDER_FLAGS, "--ladder-deals", LADDER_DEALS, data=work / "arena-data") as server:
        server.arena("ada", "submit", "fox")
        server.arena("ada", "bots", "choose", "fox@1")
        server.wait_for_deals("ada/fox v1", LADDER_DEALS)
    arena("token", "revoke", "root", cwd=work)
    return server.token("ada")


def run_a_course(work):
    """Gives the tokens of the organiser and of the students."""
    with course_server(work, LADDER_DEALS) as server:

        def do(who, line):
            return server.arena(who, *line.split()).stdout

        server.tokens["staff"] = do("root", "token add staff --organiser").strip()
        do("staff", "contest --url https://arena.example.org")
        do("staff", "roster import class.csv --links links.csv")
        links = csv.DictReader((work / "links.csv").read_text("utf-8-sig").splitlines())
        server.tokens |= {row["name"]: row["token"] for row in links}
        for who, bot in (("fox", "noter.py"), ("elk", "lines"), ("yak", "noter.py")):
            do(who, f"submit {bot}")
        do("staff", "submit noter.py --hidden")
        do("fox", "challenge greedy --deals 1")
        do("staff", "milestone add week-1 --against noter --score 40% --deals 2 --due now")
        do("staff", "grades week-1")
        do("staff", "milestone add week-2 --against random --score 55% --deals 1 --due 2990-01-01T12:00Z")
        do("staff", "deadline 2991-01-01T12:00Z --for blues --milestone week-2")
        do("staff", "disqualify greys --reason Copied")
        do("staff", "deadline now")
        do("staff", "run --entrants --bot greedy --bot random --schedule race --matches 24 --name final")
        do("staff", "run --entrants --schedule knockout --seeded-by final --deals 1 --name show --hold-back")
        eventually(lambda: not json.loads(do("staff", "status --json"))["queue"])
    duels = "run --name duels --game ./duel --bot noter.py:bold=1 --bot greedy --deals 2 --seed kept --workers 0"
    for line in (duels, "token revoke root"):
        arena(*line.split(), "--data", COURSE, cwd=work)
    return {name: token for name, token in server.tokens.items() if name != "root"}


def hide_this_machine(store, work):
    """A local bot's place is stored, and a traceback names the kit's."""
    places = {str(work): "/kept", str(ROOT): "/card-arena", sys.prefix: "/python", sys.base_prefix: "/python"}
    with closing(sqlite3.connect(store, isolation_level=None)) as db:
        for place, stand_in in places.items():
            db.execute(
                "UPDATE entrants SET source = replace(source, ?1, ?2), log = replace(log, ?1, ?2)", (place, stand_in)
            )
        db.execute("UPDATE blocks SET node = '127.0.0.1'")
        db.execute("VACUUM")
    left = [place for place in places if place.encode() in store.read_bytes()]
    if left or (len(host := socket.gethostname()) > 7 and host.encode() in store.read_bytes()):
        sys.exit(f"The store still names this machine: {left or host}.")


def packed(folders):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for path in sorted([*folders.glob(f"*/{FILE_NAME}"), *folders.glob("*/bots/*")]):
            entry = tarfile.TarInfo(path.relative_to(folders).as_posix())
            entry.size = path.stat().st_size
            tar.addfile(entry, io.BytesIO(path.read_bytes()))
    return archive.getvalue()


def write(path, content):
    path.write_bytes(gzip.compress(content, mtime=0) if path.suffix == ".gz" else content)


def keep_data(kept, work):
    """The data folder, and what this release sees in it."""
    shutil.copytree(kept / "files", work)
    arena("run", "cup.toml", cwd=work)
    interrupt_a_tournament(work / "arena-data")
    token = fill_a_ladder(work)
    tokens = run_a_course(work)
    copy = work / "copy"
    for data in ("arena-data", COURSE):
        arena("backup", copy / data, "--data", data, cwd=work)
        hide_this_machine(copy / data / FILE_NAME, work)
    write(kept / "data.tar.gz", packed(copy))

    def printed(*words):
        return json_lines(arena(*words, cwd=copy).stdout)

    seen = {
        "token": token,
        "records": {name: printed("export", name) for name in TOURNAMENTS},
        "tables": {name: printed("ratings", name, "--json")[0]["tables"] for name in TOURNAMENTS},
        "rated": printed("rate", work / "results.csv", "--json")[0]["tables"],
    }
    arena("resume", "half", "--workers", 0, cwd=copy)
    seen["resumed"] = printed("export", "half")
    with course_server(copy) as server:
        server.tokens |= tokens
        seen["course"] = {"tokens": tokens, "answers": course_answers(server)}
    write(kept / "seen.json.gz", json.dumps(seen).encode())


def keep_surface(kept, work):
    release = Release(kept, work)
    with release.server(ladder_deals=0) as server:
        answers = answer_facts(release, server)
    with course_server(work) as server:
        server.tokens |= release.seen["course"]["tokens"]
        course = course_facts(server)
    files = {
        "course.txt.gz": course,
        "python.txt": surface.python_facts(),
        "commands.txt": surface.command_facts() | surface.variables(),
        "answers.txt.gz": answers,
        "games.txt.gz": surface.game_facts(),
    }
    for name, facts in files.items():
        write(kept / name, "".join(f"{fact}\n" for fact in sorted(facts)).encode())
    buf = shutil.which("buf") or shutil.which("buf", path=f"{Path(sys.executable).parent}:{ROOT / '.tools/bin'}")
    image = [buf or "buf", "build", ROOT / "proto", "--exclude-source-info", "--output", kept / "protocol.binpb.gz"]
    subprocess.run(image, check=True)


def main():
    kept = KEPT / version("card-arena")
    if not kept.exists():
        shutil.copytree(RELEASES[-1] / "files", kept / "files")
    with tempfile.TemporaryDirectory() as scratch:
        keep_data(kept, Path(scratch, "writing").resolve())
        keep_surface(kept, Path(scratch, "reading"))
    print(f"Wrote {kept.relative_to(ROOT)}.")


if __name__ == "__main__":
    main()
