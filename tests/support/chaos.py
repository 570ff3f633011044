"""A contest on a cluster of two nodes, struck at random while it plays.

Run it as root, in network and mount namespaces of its own: python -m support.chaos FOLDER SEED STRIKES
"""

import os
import random
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import count
from pathlib import Path

import psutil

from arena_engine.errors import ArenaError
from arena_protocol.v1 import arena_pb2 as pb
from arena_tournaments.dispatch.dispatcher import drive
from arena_tournaments.dispatch.job import Job
from arena_tournaments.store import matches, tournaments, versions
from arena_tournaments.workers.opening import InProcess
from support import ARENA, eventually
from support.referee import KIT, Collected, kit_bot
from support.server import Server, zipped

HEAD = "127.0.0.1:6379"
FLAGS = f"--game take-that --players 3 --house random --ladder-deals 4 --bank 2 --uploads-per-hour 9999 --ray {HEAD}"
HONEST = KIT.format(setup="", body="    time.sleep(0.001)")
# The first three fail their trials. The last two pass theirs, at three seats, and then fail at two.
ROGUES = {
    "no_start": "import no_such_module",
    "crash": KIT.format(setup="", body="    os._exit(3)"),
    "timeout": KIT.format(setup="", body="    time.sleep(600)"),
    "later_crash": KIT.format(setup="", body="    if turn.players == 2: os._exit(3)"),
    "later_timeout": KIT.format(setup="", body="    if turn.players == 2: time.sleep(600)"),
}
DEALS = 12
PATIENCE = 240


def tree(process):
    with suppress(psutil.NoSuchProcess):
        return [process, *process.children(recursive=True)]
    return []


def send(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def small_disk(folder):
    folder.mkdir(parents=True)
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "small", folder], check=True)
    return folder


class Node:
    """It has a cache on a disk of its own, and a bubblewrap that fails while the file `broken` is there."""

    def __init__(self, folder, *arguments):
        self.cache, self.broken, self.arguments = small_disk(folder / "cache"), folder / "broken", arguments
        bwrap = os.path.realpath(shutil.which("bwrap"))
        (folder / "bwrap").write_text(
            f'#!/bin/sh\n[ -e {self.broken} ] && echo "bwrap: no" && exit 1\nexec {bwrap} "$@"\n'
        )
        (folder / "bwrap").chmod(0o755)
        self.env = {**os.environ, "ARENA_CACHE": str(self.cache), "PATH": f"{folder}:{os.environ['PATH']}"}
        self.start()

    def start(self):
        command = [*ARENA, "cluster", *self.arguments]
        self.process = subprocess.Popen(command, env=self.env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        assert self.process.stdout.readline()

    def processes(self):
        return tree(psutil.Process(self.process.pid))

    def stop(self):
        self.process.terminate()
        self.process.communicate()


class Contest:
    def __init__(self, folder, stack):
        os.environ["RAY_AUTH_TOKEN"] = "chaos"
        self.head = Node(folder / "head", "head", "--workers", "0")
        stack.callback(self.head.stop)
        self.nodes = [Node(folder / f"node{n}", "join", HEAD, "--workers", "1") for n in (1, 2)]
        for node in self.nodes:
            stack.callback(node.stop)
        self.disk = small_disk(folder / "disk")
        self.server = stack.enter_context(Server(folder, *FLAGS.split(), data=self.disk / "data"))
        for name in ("ada", "bo", "cy", "di", "live", *ROGUES):
            self.server.token(name)
        stack.enter_context(self.server.dialled_in("live", kit_bot(folder, "owl")))
        self.acknowledged, self.finals = {}, []
        self.calm = threading.Event()

    def submit(self, owner, code):
        """Tries until the server has taken it, as an entrant would."""

        def taken():
            try:
                with self.server.client(owner) as client:
                    return client.submit("bot", zipped({"bot.py": code}))
            except ArenaError:
                time.sleep(0.5)

        version = eventually(taken, PATIENCE)
        self.acknowledged[f"{version.bot}@{version.version}"] = version.digest

    def start_final(self, name, **request):
        def stored():
            with suppress(ArenaError), self.server.client("root") as client:
                client.stub.StartTournament(pb.StartTournamentRequest(name=name, **request), metadata=client.metadata)
            time.sleep(0.5)
            return name in tournaments.names(self.server.db)

        eventually(stored, PATIENCE)

    def is_finished(self, name):
        return tournaments.find(self.server.db, name).state == "finished"

    def keep_busy(self):
        for kind in ("no_start", "crash", "timeout"):
            self.submit(kind, ROGUES[kind])
        self.start_final("rogues", bots=["later_crash/bot", "later_timeout/bot", "greedy"], players=2, deals=1)
        for number in count():
            if not self.finals or self.is_finished(self.finals[-1]):
                self.start_final(f"final{number}", bots=["ada/bot", "bo/bot", "cy/bot"], deals=DEALS)
                self.finals.append(f"final{number}")
            # A team's versions are tried one at a time, so more would only make a queue to wait for at the end.
            if sum(version.owner == "di" for version in versions.in_state(self.server.db, versions.BotState.TRIAL)) < 3:
                self.submit("di", f"{HONEST}# {number}")
            if self.calm.wait(15):
                return

    def states(self):
        return {name: pb.BotState.Name(version.state) for name, version in self.server.versions().items()}


@contextmanager
def paused(processes):
    send(processes, signal.SIGSTOP)
    yield
    send(processes, signal.SIGCONT)


@contextmanager
def filled(disk):
    with suppress(OSError), (disk / "ballast").open("wb", buffering=0) as ballast:
        for _ in range(2000):
            ballast.write(bytes(1 << 16))
    yield
    (disk / "ballast").unlink(missing_ok=True)


def strikes_on(contest, rng):
    """Each lasts for as long as its `with` block."""

    def worker():
        found = []
        for process in rng.choice(contest.nodes).processes():
            with suppress(psutil.Error):
                found += [process] * "".join(process.cmdline()).startswith("ray::")
        return rng.sample(found, min(1, len(found)))

    def pause_the_server():
        return paused([contest.server.serving()])

    def pause_a_worker():
        return paused(worker())

    def pause_a_node():
        return paused(rng.choice(contest.nodes).processes())

    def fill_the_data_disk():
        return filled(contest.disk)

    def fill_a_cache():
        return filled(rng.choice(contest.nodes).cache)

    @contextmanager
    def kill_the_server():
        contest.server.kill()
        yield
        contest.server.start()

    @contextmanager
    def kill_a_worker():
        send(worker(), signal.SIGKILL)
        yield

    @contextmanager
    def kill_a_node():
        node = rng.choice(contest.nodes)
        send(node.processes(), signal.SIGKILL)
        node.process.communicate()
        yield
        node.start()

    @contextmanager
    def break_a_sandbox():
        broken = rng.choice(contest.nodes).broken
        broken.touch()
        yield
        broken.unlink()

    return [
        *(pause_the_server, pause_a_worker, pause_a_node, kill_the_server, kill_a_worker, kill_a_node),
        *(fill_the_data_disk, fill_a_cache, break_a_sandbox),
    ]


def strike(contest, rng, times):
    """Every kind comes once before any comes again."""
    kinds = strikes_on(contest, rng)
    for number in range(times):
        if not number % len(kinds):
            rng.shuffle(kinds)
        time.sleep(rng.uniform(0, 4))
        seconds = rng.choice([0.2, 1, 2, 5]) if rng.random() < 0.97 else 35
        print(f"{time.strftime('%X')} strike {number}: {kinds[number % len(kinds)].__name__}, {seconds} s", flush=True)
        with kinds[number % len(kinds)]():
            time.sleep(seconds)


def check(contest):
    server, db = contest.server, contest.server.db
    assert contest.acknowledged.items() <= {name: each.digest for name, each in server.versions().items()}.items()
    rejected = {name for name, state in contest.states().items() if state == "BOT_STATE_REJECTED"}
    assert rejected == {f"{kind}/bot@1" for kind in ("no_start", "crash", "timeout")}, rejected
    for kind in ("no_start", "crash", "timeout"):
        assert f"Rejected: {kind}" in server.arena(kind, "logs", "bot").stdout
    for name in ("ladder", *contest.finals):
        records = server.records(name)
        assert [record["faults"] for record in records if record["faults"]] == []
        assert set(Counter(record["deal"] for record in records).values()) == {3}
        assert len({record["match"] for record in records}) == len(records)
    for record in server.records("rogues"):
        charged = {record["bots"][fault["seat"]]: fault["kind"] for fault in record["faults"]}
        assert charged.keys() == set(record["bots"]) - {"greedy"}
        assert all(kind == "forfeit" or bot == f"later_{kind}/bot" for bot, kind in charged.items()), charged
    for final in (tournaments.find(db, name) for name in contest.finals):
        undisturbed = Collected(tournaments.load_plan(db, final))
        with closing(InProcess()) as workers:
            drive(Job(undisturbed), workers)
        assert list(matches.of_event(db, final.events[0])) == undisturbed.matches != []
    assert db.value("PRAGMA integrity_check") == "ok"


def main(folder, seed, strikes):
    with ExitStack() as stack:
        contest = Contest(folder, stack)
        for owner in ("ada", "bo", "cy", "later_crash", "later_timeout"):
            contest.submit(owner, ROGUES.get(owner, f"{HONEST}# {owner}"))
        eventually(lambda: set(contest.states().values()) == {"BOT_STATE_ACTIVE"}, PATIENCE)
        entrants = threading.Thread(target=contest.keep_busy, daemon=True)
        entrants.start()
        strike(contest, random.Random(seed), strikes)
        charged_amid_strikes = Counter(contest.states().values())["BOT_STATE_REJECTED"]
        contest.calm.set()
        entrants.join()
        eventually(lambda: all(map(contest.is_finished, ["rogues", *contest.finals])), PATIENCE)
        eventually(lambda: "BOT_STATE_TRIAL" not in contest.states().values(), PATIENCE)
        check(contest)
        assert charged_amid_strikes >= (3 if strikes >= 50 else 1)
        played = tournaments.find(contest.server.db, "ladder").matches_played
        print(f"Passed: {len(contest.acknowledged)} uploads, {len(contest.finals)} finals, {played} ladder matches.")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
