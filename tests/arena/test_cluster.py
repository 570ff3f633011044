"""Ray on one machine and on two. Each machine is a network namespace, from which nothing can leave."""

import json
import os
import re
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

import psutil
import pytest

from support import ARENA, arena, eventually, need, refusal
from support.machines import Machine
from support.shipping import write_files

HEAD, OTHER = "10.99.0.1", "10.99.0.2"
DEALS = 60
# On the machine with a `trap`, it says that it is playing and waits to be let go, so a failure strikes in mid-block.
BOT = """
import os, pathlib, time
from arena_bots import run

def choose(turn):
    trap = pathlib.Path(os.environ.get("TRAP", "none"))
    if trap.exists():
        trap.write_text("caught")
        deadline = time.monotonic() + 120
        while trap.exists() and time.monotonic() < deadline:
            time.sleep(0.05)
    time.sleep(0.002)
    return turn.rng.choice(turn.legal)

run(choose)
"""


def tournament(folder, name, deals):
    """The arguments of a run with a bot of its own, which lies in `folder`/bots."""
    bot = folder / "bots" / "fox.py"
    bot.parent.mkdir(exist_ok=True)
    bot.write_text(BOT)
    flags = f"--game dealt --players 3 --bot greedy --bot random --deals {deals} --seed 7 --bank 200 --name {name}"
    return ["run", *flags.split(), "--bot", bot, "--data", folder / name]


def export(folder, name):
    return arena("export", name, "--data", folder / name).stdout


def nodes_that_played(folder, name):
    try:
        with closing(sqlite3.connect(f"file:{folder / name / 'arena.sqlite'}?mode=ro", uri=True)) as db:
            return {node for (node,) in db.execute("SELECT node FROM blocks")}
    except sqlite3.OperationalError:
        return set()


def ray_folder(machine):
    (folder,) = set(re.findall(r"/[^ =]*/arena-ray-\w+", " ".join(machine.command_lines())))
    return folder


def finished(process):
    output, errors = process.communicate(timeout=200)
    assert process.returncode == 0, errors
    return output


def test_a_local_run_binds_and_connects_only_on_loopback_and_unix_sockets(tmp_path):
    need("strace")
    trace = tmp_path / "trace"
    strace = ["strace", "-f", "--seccomp-bpf", "-qq", "-e", "trace=bind,connect,sendto,sendmsg,sendmmsg", "-s0", "-o"]
    with Machine() as machine, Machine() as neighbour:
        # With an address and a route, Ray's defaults would have somewhere to go.
        machine.link(HEAD, neighbour, OTHER)
        machine.ip(f"route add default via {OTHER}")
        finished(machine.start(*strace, trace, *ARENA, *tournament(tmp_path, "cup", 2), "--workers", 2))
    calls = trace.read_text()
    assert set(re.findall(r"sa_family=(\w+)", calls)) <= {"AF_UNIX", "AF_INET", "AF_INET6", "AF_NETLINK", "AF_UNSPEC"}
    addresses = re.findall(r'sa_family=AF_INET6?, sin6?_port=htons\((\d+)\)[^"]*"([^"]+)"', calls)
    assert len(addresses) == len(re.findall("sa_family=AF_INET", calls)) > 10
    assert {host for _, host in addresses} <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert "53" not in {port for port, _ in addresses}


def test_nothing_outlives_a_run_that_is_killed(tmp_path):
    trap = tmp_path / "trap"
    trap.touch()
    with Machine() as machine:
        run = machine.start(*ARENA, *tournament(tmp_path, "cup", 50), "--workers", 2, env={"TRAP": str(trap)})
        eventually(trap.read_text)
        lines = machine.command_lines()
        folder = ray_folder(machine)
        assert any("raylet" in line for line in lines) and any(line.endswith(" fox.py") for line in lines)
        run.kill()
        eventually(lambda: not machine.processes(), 20)
    assert not os.path.exists(folder)


class Cluster:
    """A head and one other machine. Neither can see the bots' folder, and each has its own home and cache."""

    def __init__(self, folder, head, other):
        self.folder, self.head, self.other = folder, head, other
        self.trap = folder / "trap"
        (folder / "bots").mkdir()
        head.link(HEAD, other, OTHER)
        self.head_node = self.start_node(head, "head", "head", "--host", HEAD)
        self.address = self.head_node.stdout.readline().strip()
        assert self.address == f"{HEAD}:6379", self.head_node.stderr.read()
        self.token_file = folder / "head" / ".ray" / "auth_token"
        self.access = {"RAY_AUTH_TOKEN": self.token_file.read_text()}

    def start_node(self, machine, name, *arguments, **env):
        hide_bots = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', self.folder / "bots"]
        env |= {"HOME": str(self.folder / name), "ARENA_CACHE": str(self.folder / name / "cache")}
        return machine.start(*hide_bots, *ARENA, "cluster", *arguments, "--workers", 1, env=env)

    def join(self):
        node = self.start_node(self.other, "other", "join", HEAD, TRAP=str(self.trap), **self.access)
        assert node.stdout.readline().strip() == self.address, node.stderr.read()
        return node

    def run_until_caught(self, name):
        """Starts a run, and returns once both machines have played and the other is in the middle of a block."""
        arguments = tournament(self.folder, name, DEALS)
        run = self.head.start(*ARENA, *arguments, "--ray", self.address, "--json", env=self.access)
        eventually(lambda: len(nodes_that_played(self.folder, name)) == 2 or run.poll() is not None, 120)
        self.trap.write_text("")
        eventually(lambda: self.trap.read_text() or run.poll() is not None)
        assert run.poll() is None, run.stderr.read()
        return run


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    need("mount")
    with Machine() as head, Machine() as other:
        cluster = Cluster(tmp_path_factory.mktemp("cluster"), head, other)
        yield cluster
        cluster.head_node.terminate()
        finished(cluster.head_node)
        eventually(lambda: not head.processes(), 20)


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("alone")
    arena(*tournament(folder, "alone", DEALS), "--workers", 0)
    records = export(folder, "alone")
    assert records.count('"faults":[]') + records.count('"faults": []') == 3 * DEALS
    return records


def test_a_game_in_a_folder_that_neither_node_can_see_is_played_on_both(cluster):
    node, folder = cluster.join(), cluster.folder
    arena("new", "game", game := folder / "bots" / "duel")
    arguments = [game if word == "dealt" else word for word in tournament(folder, "duels", DEALS)]
    finished(cluster.head.start(*ARENA, *arguments, "--ray", cluster.address, env=cluster.access))
    node.terminate()
    finished(node)
    assert len(nodes_that_played(folder, "duels")) == 2
    arena(*arguments, "--data", folder / "here" / "duels", "--workers", 0)
    assert export(folder, "duels") == export(folder / "here", "duels")


def test_a_run_that_loses_a_node_has_the_same_records(cluster, undisturbed):
    cluster.join()
    run = cluster.run_until_caught("killed")
    folder = ray_folder(cluster.other)
    for process in cluster.other.processes():
        with suppress(psutil.NoSuchProcess):
            process.kill()
    shutil.rmtree(folder, ignore_errors=True)
    cluster.trap.unlink()
    assert json.loads(finished(run))["tables"]
    assert export(cluster.folder, "killed") == undisturbed


def test_a_run_whose_link_is_cut_has_the_same_records_and_the_node_comes_back(cluster, undisturbed):
    node = cluster.join()
    run = cluster.run_until_caught("cut")
    cluster.other.ip("link set wire down")
    cluster.trap.unlink()
    assert json.loads(finished(run))["tables"]
    assert export(cluster.folder, "cut") == undisturbed
    cluster.other.ip("link set wire up")
    assert node.stdout.readline().strip() == cluster.address
    node.send_signal(signal.SIGINT)
    eventually(lambda: not cluster.other.processes(), 20)


ASKED_OF_AUTOSCALER = """
import sys, time
from arena_tournaments.workers.cluster.access import member_token
from arena_tournaments.workers.cluster.private_ray import cluster_environment, driver_environment

with driver_environment(cluster_environment(member_token())):
    from ray._raylet import GcsClient

    for _ in range(300):
        if asked := GcsClient(sys.argv[1]).internal_kv_get(b"autoscaler_resource_request"):
            sys.exit(print(asked.decode()))
        time.sleep(0.1)
"""


def test_a_run_asks_an_empty_cluster_to_grow_and_sets_aside_a_node_of_another_release(tmp_path):
    old = {"card_arena-0.9.dist-info/METADATA": "Metadata-Version: 2.1\nName: card-arena\nVersion: 0.9\n"}
    write_files(tmp_path / "old", old)
    address, log = "127.0.0.1:6379", tmp_path / "log"
    env = {"HOME": str(tmp_path), "RAY_AUTH_TOKEN": "token"}
    with Machine() as machine, log.open("w") as errors:

        def start_node(*arguments, **more):
            node = machine.start(*ARENA, "cluster", *arguments, env=env | more)
            assert node.stdout.readline().strip() == address, node.stderr.read()

        start_node("head", "--workers", 0)
        arguments = [*tournament(tmp_path, "cup", 2), "--ray", "auto", "--json"]
        run = machine.start(*ARENA, *arguments, env=env | {"RAY_ADDRESS": address}, stderr=errors)
        eventually(lambda: "Waiting for workers: no node of the cluster has a worker" in log.read_text())
        asked = finished(machine.start(sys.executable, "-c", ASKED_OF_AUTOSCALER, address, env=env))
        assert json.loads(asked) == [{"CPU": 1}]
        start_node("join", address, "--workers", 1, PYTHONPATH=str(tmp_path / "old"))
        eventually(lambda: "the node has Card Arena 0.9" in log.read_text())
        start_node("join", address, "--workers", 1)
        (table,) = json.loads(finished(run))["tables"]
    assert (table["matches"], {row["faults"] for row in table["rows"]}) == (6, {0})


def test_a_head_admits_only_machines_with_its_private_token(cluster):
    assert cluster.token_file.stat().st_mode & 0o777 == 0o600
    for token, cause in (("", "lacks the cluster's token"), ("wrong", "refused this machine's token")):
        node = cluster.start_node(cluster.other, "stranger", "join", cluster.address, RAY_AUTH_TOKEN=token)
        (line,) = node.communicate(timeout=100)[1].splitlines()
        assert (node.returncode, cause in line) == (2, True)


def test_a_head_has_no_dashboard_and_no_client_server(cluster):
    listening = subprocess.check_output([*cluster.head.enter, "ss", "-Hltn"], text=True)
    ports = {line.split()[3].rpartition(":")[2] for line in listening.splitlines()}
    assert "6379" in ports
    assert ports.isdisjoint({"8265", "10001"})


def test_a_head_or_a_node_that_cannot_start_says_why_in_one_line(tmp_path):
    home = {"HOME": str(tmp_path), "RAY_AUTH_TOKEN": "token"}
    with socket.create_server(("127.0.0.1", 0)) as taken, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert "Choose another --port" in refusal("cluster", "head", "--port", taken.getsockname()[1], env=home)
        assert "No cluster answers" in refusal("cluster", "join", f"127.0.0.1:{closed.getsockname()[1]}", env=home)
    assert "not an IPv4 address of this machine" in refusal("cluster", "head", "--host", "0.0.0.0", env=home)


@pytest.mark.release
@pytest.mark.parametrize("schedule", [("race", "--matches", 450), ("knockout",)], ids=lambda flags: flags[0])
def test_a_race_and_a_knockout_have_the_same_records_on_a_cluster(cluster, schedule):
    others = [word for n in range(1, 5) for word in ("--bot", f"greedy:blunders=0.{n}")]
    here, there = f"{schedule[0]}-here", f"{schedule[0]}-there"
    arena(*tournament(cluster.folder, here, 8), *others, "--schedule", *schedule, "--workers", 0)
    node = cluster.join()
    flags = (*tournament(cluster.folder, there, 8), *others, "--schedule", *schedule, "--ray", cluster.address)
    finished(cluster.head.start(*ARENA, *flags, env=cluster.access))
    node.terminate()
    finished(node)
    assert nodes_that_played(cluster.folder, there) == {HEAD, OTHER}
    assert export(cluster.folder, there) == export(cluster.folder, here) != ""
