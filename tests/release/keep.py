"""Writes this version's folder in tests/release/kept, which every later release is tested against."""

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
from support import ROOT, arena, surface
from support.kept import KEPT, LADDER_FLAGS, RELEASES, TOURNAMENTS, Release, answer_facts, json_lines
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


def packed(data):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for path in sorted([data / FILE_NAME, *data.glob("bots/*")]):
            entry = tarfile.TarInfo(path.relative_to(data.parent).as_posix())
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
    arena("backup", "copy/arena-data", cwd=work)
    copy = work / "copy"
    hide_this_machine(copy / "arena-data" / FILE_NAME, work)
    write(kept / "data.tar.gz", packed(copy / "arena-data"))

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
    write(kept / "seen.json.gz", json.dumps(seen).encode())


def keep_surface(kept, work):
    release = Release(kept, work)
    with release.server(ladder_deals=0) as server:
        answers = answer_facts(release, server)
    files = {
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
