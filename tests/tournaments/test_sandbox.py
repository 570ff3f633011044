"""Small bots try each limit of the sandbox, against files and servers set up here, for root and an ordinary user."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import psutil
import pytest

from arena_engine.errors import ArenaError
from arena_tournaments.sandbox.sandbox import Sandbox
from support import ROOT, eventually, need
from support.shipping import write_files
from support.users import as_ordinary_user, give_to_ordinary_user

MIB = 2**20
# Stands in for a worker: it listens on a socket in a private folder, then becomes the sandbox.
WORKER = """
import json, os, socket, sys
from arena_tournaments.bot_files import load_bot
from arena_tournaments.bot_files.cache import cached_copy
from arena_tournaments.sandbox.sandbox import Sandbox

if not os.path.exists("private/socket"):
    socket.socket(socket.AF_UNIX).bind("private/socket")
copy = cached_copy(load_bot(sys.argv[1]))
command, environment = Sandbox(**json.loads(sys.argv[2])).command(copy.command(), copy.root, "private/socket", "t0ken")
os.execve(command[0], command, environment)
"""
PREAMBLE = """
import errno, json, os, socket, subprocess, sys

def attempt(action):
    try:
        action()
        return "worked"
    except OSError as error:
        return errno.errorcode[error.errno]
    except MemoryError:
        return "MemoryError"

def report(value):
    print(json.dumps(value))
"""


class Server:
    """A user's folder, from which that user starts sandboxed bots."""

    def __init__(self, folder, drops_root):
        self.folder = folder
        self.drops_root = drops_root
        self.environment = {"ARENA_CACHE": str(folder / "cache"), "HOME": str(folder / "home")}
        (folder / "private").mkdir(mode=0o700)

    def start(self, path, **limits):
        if self.drops_root:
            give_to_ordinary_user(self.folder)
        command = [*(as_ordinary_user() if self.drops_root else []), sys.executable, "-c", WORKER, path]
        return subprocess.Popen(
            [*command, json.dumps(limits)],
            cwd=self.folder,
            env=os.environ | self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def output(self, path, **limits):
        process = self.start(path, **limits)
        output, errors = process.communicate(timeout=120)
        assert process.returncode == 0, errors
        return output

    def write_bot(self, code):
        return write_files(self.folder, {"bot.py": PREAMBLE + textwrap.dedent(code)}) / "bot.py"

    def report(self, code, **limits):
        return json.loads(self.output(self.write_bot(code), **limits))


@pytest.fixture(params=["root", "user"])
def server(request):
    need("bwrap")
    is_root = os.geteuid() == 0
    if request.param == "root" and not is_root:
        pytest.skip("needs root")
    with tempfile.TemporaryDirectory(prefix="arena-test-") as folder:
        yield Server(Path(folder), drops_root=is_root and request.param == "user")


def test_a_bot_reaches_its_referee_and_no_other_server(server):
    with (
        socket.create_server(("127.0.0.1", 0)) as web,
        socket.create_server(f"\0{server.folder.name}", family=socket.AF_UNIX),
        socket.create_server(str(server.folder / "private" / "socket"), family=socket.AF_UNIX) as referee,
        socket.create_server(str(server.folder / "private" / "other"), family=socket.AF_UNIX),
    ):
        outcome = server.report(f"""
            referee = socket.socket(socket.AF_UNIX)
            referee.connect(os.environ["ARENA_BOT_ADDRESS"].removeprefix("unix://"))
            referee.sendall(os.environ["ARENA_BOT_TOKEN"].encode())
            report([
                [name for _, name in socket.if_nameindex() if name.startswith(("lo", "e", "w"))],
                attempt(lambda: socket.create_connection({web.getsockname()})),
                attempt(lambda: socket.socket(socket.AF_UNIX).connect("\\0{server.folder.name}")),
                attempt(lambda: socket.socket(socket.AF_UNIX).connect("{server.folder}/private/other")),
                attempt(lambda: os.chmod("/run/arena.sock", 0)),
            ])
        """)
        assert outcome == [["lo"], "ECONNREFUSED", "ECONNREFUSED", "ENOENT", "EROFS"]
        with referee.accept()[0] as connection:
            assert connection.recv(100) == b"t0ken"


def test_a_bot_sees_its_own_files_and_the_kit_but_nothing_else_of_the_server(server):
    secrets = ["arena-data/arena.sqlite", "home/.ssh/key", "rival.py", "cache/bots/rival/bot.py"]
    write_files(server.folder, dict.fromkeys(secrets, "secret"))
    server.environment["ORGANISER_SECRET"] = "secret"
    paths = [*(str(server.folder / name) for name in secrets), str(ROOT / "pyproject.toml"), "/etc/passwd"]
    files, visible, environments, processes = server.report(f"""
        import arena_bots, arena_engine, numpy
        pids = sorted(int(name) for name in os.listdir("/proc") if name.isdigit())
        environments = str(os.environ) + open("/proc/self/environ").read()
        report([os.listdir(), [path for path in {paths} if os.path.exists(path)], environments, pids])
    """)
    assert (files, visible, processes) == (["bot.py"], [], [1, 2])
    assert "secret" not in environments


def test_an_extra_package_is_there_but_not_a_data_folder_inside_it(server):
    files = {
        "dice/__init__.py": "SIDES = 6",
        "dice/data/arena.sqlite": "secret",
        "dice-1.0.dist-info/METADATA": "Name: dice\nVersion: 1.0\n",
        "notes.txt": "secret",
    }
    checkout = write_files(server.folder / "checkout", files)
    server.environment["PYTHONPATH"] = str(checkout)
    code = f"import dice; report([dice.SIDES, os.listdir('{checkout}'), os.listdir('{checkout}/dice/data')])"
    assert server.report(code, extra_packages=["dice"]) == [6, ["dice"], ["arena.sqlite"]]
    assert server.report(code, extra_packages=["dice"], hidden=[str(checkout / "dice" / "data")]) == [6, ["dice"], []]


def test_a_bot_writes_only_to_a_small_disk_that_does_not_last(server):
    code = """
        def fill(path):
            with open(path, "wb") as file:
                file.write(bytes(5 * 2**20))
        before = os.path.exists("/tmp/big") or os.listdir("/dev/shm")
        places = ["/bot/bot.py", "/bot/new", "/new", "/dev/new", "/run/new", os.path.dirname(json.__file__) + "/new"]
        refused = {attempt(lambda: open(path, "a")) for path in places}
        filled = [attempt(lambda: fill(path)) for path in ("/tmp/big", "/dev/shm/big")]
        report([before, sorted(refused - {"EACCES"}), filled, os.path.getsize("/tmp/big")])
    """
    for _ in range(2):
        assert server.report(code, disk=4 * MIB) == [[], ["EROFS"], ["ENOSPC", "ENOSPC"], 4 * MIB]


def test_a_bot_has_only_so_many_processes_and_so_much_memory(server):
    children, refusals = server.report(
        """
        import ctypes, resource
        children = []
        while len(children) < 50 and attempt(lambda: children.append(subprocess.Popen(["sleep", "60"]))) == "worked":
            pass
        libc = ctypes.CDLL(None, use_errno=True)
        report([len(children), [
            attempt(lambda: bytearray(32 * 2**20)),
            attempt(lambda: bytearray(400 * 2**20)),
            attempt(lambda: os.memfd_create("uncounted")),
            libc.shmget(0, 4096, 0o600),
            libc.prlimit(0, resource.RLIMIT_NPROC, (ctypes.c_ulong * 2)(99, 99), None),
        ]])
        """,
        processes=32,
        memory=64 * MIB,
    )
    assert 25 <= children < 32
    assert refusals == ["worked", "MemoryError", "ENOSYS", -1, -1]


def test_a_bot_has_no_privileges_and_can_get_none(server):
    user, capabilities, namespace = server.report("""
        status = dict(line.split(":\\t", 1) for line in open("/proc/self/status").read().splitlines() if ":\\t" in line)
        namespace = subprocess.run(["unshare", "--user", "true"], capture_output=True).returncode
        report([os.getuid(), [int(status[key], 16) for key in ("CapEff", "CapBnd", "NoNewPrivs")], namespace])
    """)
    assert user != 0
    assert capabilities == [0, 0, 1]
    assert namespace != 0


def test_the_token_is_on_no_command_line_and_the_whole_tree_ends_with_the_sandbox(server):
    bot = server.write_bot("report(subprocess.Popen(['sleep', '60'], start_new_session=True).pid); os.wait()")
    with server.start(bot) as process:
        assert process.stdout.readline()
        tree = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
        lines = [" ".join(member.cmdline()) for member in tree]
        next(member for member, line in zip(tree, lines, strict=True) if WORKER not in line).kill()
    assert "sleep 60" in lines
    assert not any("t0ken" in line.replace(WORKER, "") for line in lines)
    eventually(lambda: not any(member.is_running() and member.status() != "zombie" for member in tree), 20)


def test_node_runs_inside_even_from_a_version_manager_in_the_home(server):
    need("node")
    home = server.folder / "home"
    installed = home / ".versions" / "node" / "bin" / "node"
    write_files(home, {"shims/node": f'#!/bin/sh\nexec {installed} "$@"\n', ".versions/node/bin/other": ""})
    shutil.copy(subprocess.check_output(["node", "-p", "process.execPath"], text=True).strip(), installed)
    (home / "shims" / "node").chmod(0o755)
    server.environment["PATH"] = f"{home / 'shims'}:{os.environ['PATH']}"
    code = f"console.log(process.execPath, require('fs').readdirSync('{home}').join())"
    bot = write_files(server.folder / "bot", {"bot.toml": 'run = "node bot.js"', "bot.js": code})
    assert server.output(bot).split() == [str(installed), ".versions"]


def test_java_runs_inside_with_a_heap_that_fits(server):
    need("javac")
    code = "class Bot { public static void main(String[] a) { System.out.print(Runtime.getRuntime().maxMemory()); } }"
    bot = write_files(server.folder / "bot", {"bot.toml": 'run = "java Bot.java"', "Bot.java": code})
    assert 256 * MIB < int(server.output(bot)) < 512 * MIB


def test_a_working_sandbox_has_no_problem_and_says_what_it_offers():
    need("bwrap")
    sandbox = Sandbox(extra_packages=("Jinja2",))
    assert sandbox.problem() is None
    assert sandbox.runtimes()["python"] == sys.version.split()[0]
    assert {"numpy", "Jinja2"} <= sandbox.packages().keys()
    assert sandbox.limits()["memory_bytes"] == 512 * MIB


def test_a_sandbox_that_cannot_work_says_how_to_mend_it(tmp_path, monkeypatch):
    need("bwrap")
    assert "Add it to the arena's Python" in Sandbox(extra_packages=("no-such-package",)).problem()
    write_files(tmp_path, {"bwrap": "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1"})
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    assert "uid map: Permission denied. Allow unprivileged user namespaces" in Sandbox().problem()
    monkeypatch.setenv("PATH", "")
    assert "apt install bubblewrap" in Sandbox().problem()
    monkeypatch.setattr(sys, "platform", "darwin")
    assert "needs Linux" in Sandbox().problem()


@pytest.mark.parametrize("limit", [{"memory": MIB}, {"processes": 4}, {"disk": 0}])
def test_limits_that_no_bot_could_live_with_are_refused(limit):
    with pytest.raises(ArenaError, match="at least"):
        Sandbox(**limit)
