"""A real `arena serve` on loopback."""

import io
import json
import subprocess
import zipfile
from contextlib import contextmanager

import psutil

from arena.client.calls import Client
from arena.contest import accounts
from arena_protocol.v1 import arena_pb2 as pb
from arena_tournaments.store.database import Database
from support import ARENA, arena, eventually

SMALL = ("--game", "take-that", "--players", "3", "--house", "random", "--ladder-deals", "10")
FIRST_MOVE = "from arena_bots import run\nrun(lambda turn: turn.legal[0])\n"


def zipped(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, content in files.items():
            writer.writestr(name, content)
    return archive.getvalue()


class Server:
    def __init__(self, folder, *flags, data=None, launcher=()):
        self.folder, self.flags, self.launcher = folder, flags, launcher
        self.data = data or folder / "data"
        self.db = Database(self.data, create=True)
        self.tokens = {"root": accounts.add(self.db, "root", organiser=True)}
        self.log = folder / "server.log"
        self.address = "127.0.0.1:0"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.serving().terminate()
        try:
            self.process.communicate(timeout=60)
        finally:
            self.process.kill()
            print(self.log.read_text())

    def start(self):
        """A restart is on the same port."""
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [
                    *self.launcher,
                    *ARENA,
                    "serve",
                    "--data",
                    self.data,
                    "--grpc",
                    self.address,
                    "--web",
                    "127.0.0.1:0",
                    *map(str, self.flags),
                ],
                cwd=self.folder,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        announced = self.process.stdout.readline()
        assert announced, self.log.read_text()
        self.address = announced.split()[1]
        self.pages = self.process.stdout.readline().split()[1]

    def serving(self):
        """The server's own process, which a launcher may have as its child."""
        started = psutil.Process(self.process.pid)
        return next((each for each in (started, *started.children()) if each.cmdline()[:3] == ARENA), started)

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def token(self, name):
        if name and name not in self.tokens:
            self.tokens[name] = accounts.add(self.db, name)
        return self.tokens.get(name)

    def flags_for(self, name):
        return ["--server", self.address, *(["--token", self.token(name)] if name else [])]

    def arena(self, name, *arguments, **settings):
        """Runs a command as the account `name`, or with no token if that is None."""
        return arena(*arguments, *self.flags_for(name), cwd=self.folder, **settings)

    def client(self, name=None):
        return Client(self.address, self.token(name))

    def submit(self, owner, name, code=FIRST_MOVE):
        """Uploads a Python file, and gives its trial."""
        with self.client(owner) as client:
            return client.await_trial(client.submit(name, zipped({"bot.py": code})))

    def versions(self):
        with self.client() as client:
            listed = client.stub.ListBots(pb.ListBotsRequest(all_versions=True)).versions
        return {f"{version.bot}@{version.version}": version for version in listed}

    def rows(self, name="ladder"):
        with self.client() as client:
            return {row.label: row for row in client.tables(name)[0].rows}

    def records(self, name="ladder", reader="root"):
        with self.client(reader) as client:
            return [json.loads(line) for line in client.records(name)]

    @contextmanager
    def dialled_in(self, owner, bot, address=None, env=None):
        """`arena connect`, once it has connected."""
        command = [*ARENA, "connect", bot, "--server", address or self.address, "--token", self.token(owner)]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=env) as process:
            try:
                line = process.stderr.readline()
                assert "is connected" in line, line + process.stderr.read()
                yield process
            finally:
                process.kill()

    def wait_for_deals(self, label, deals):
        return eventually(lambda: (row := self.rows().get(label)) and row.deals >= deals and row, 120)
