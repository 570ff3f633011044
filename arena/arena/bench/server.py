"""A real server under a class's load: everyone submits and dials in at once, and then it plays a long tournament."""

import io
import queue
import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from typing import Any, Final, NamedTuple

import grpc
import psutil

from arena.bench.row import Bound
from arena.bench.runs import READER
from arena.client.calls import Client
from arena.contest import accounts
from arena_protocol.channels import PROTOCOL_VERSION, bearer, open_channel
from arena_protocol.v1 import arena_pb2 as pb
from arena_protocol.v1.play_pb2 import Answer, Hello, PlayRequest
from arena_protocol.v1.play_pb2_grpc import PlayServiceStub
from arena_tournaments.referee.process import kept
from arena_tournaments.sandbox.sandbox import Sandbox
from arena_tournaments.store import side_process
from arena_tournaments.store.database import Database

_FLAGS: Final = "--grpc 127.0.0.1:0 --game take-that --house random --ladder-deals 10 --workers 2"
_PATIENCE_SECONDS: Final = 900
MIB: Final = 1 << 20


def bounds(size: float) -> Iterator[Bound]:
    with tempfile.TemporaryDirectory() as folder:
        db = Database(Path(folder), create=True)
        organiser = accounts.add(db, "organiser", organiser=True)
        tokens = [accounts.add(db, f"entrant{number}") for number in range(max(2, round(50 * size)))]
        with running_server(folder) as (address, _, process):
            yield from _rush(address, tokens)
            yield from _marathon(address, organiser, process, max(10, round(25_000 * size)))


class Running(NamedTuple):
    address: str
    pages: str
    process: psutil.Process


@contextmanager
def running_server(folder: str, *flags: str) -> Iterator[Running]:
    """Under a keeper, so that it ends even if the benchmark is killed."""
    command = [sys.executable, "-m", "arena", "serve", "--data", folder, *_FLAGS.split(), *flags]
    if Sandbox().problem():
        command.append("--no-sandbox")
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(kept(command), text=True, start_new_session=True, **pipes) as keeper:
        assert keeper.stdout
        address, pages = (keeper.stdout.readline().split()[1] for _ in range(2))
        (server,) = psutil.Process(keeper.pid).children()
        try:
            yield Running(address, pages, server)
        finally:
            server.terminate()
            keeper.wait()


def zipped(code: str) -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as writer:
        writer.writestr("bot.py", code)
    return archive.getvalue()


def _rush(address: str, tokens: list[str]) -> Iterator[Bound]:
    done = threading.Event()
    waits = []
    with ThreadPoolExecutor(2 * len(tokens)) as pool, Client(address, None) as reader:
        try:
            began = time.perf_counter()
            calls = [pool.submit(_dial_in, address, token, done) for token in tokens]
            calls += [pool.submit(_submit, address, token, number) for number, token in enumerate(tokens)]
            rated: set[str] = set()
            while len(rated) < 2 * len(tokens) and time.perf_counter() - began < _PATIENCE_SECONDS:
                time.sleep(0.2)
                asked = time.perf_counter()
                rows = reader.tables(None)[0].rows
                waits.append(time.perf_counter() - asked)
                rated = {row.bot for row in rows if row.version and not row.faults}
            seconds = time.perf_counter() - began
        finally:
            done.set()
        for call in calls:
            call.result()
    rush = f"{len(tokens)} uploads and {len(tokens)} dial-ins at once"
    yield Bound(f"{rush}: lost or faulted", 2 * len(tokens) - len(rated), "bots", 0)
    yield Bound(f"{rush}: until all are rated", seconds, "s")
    yield Bound(f"{rush}: median wait for the tables", 1000 * median(waits), "ms")
    yield Bound(f"{rush}: longest wait for the tables", 1000 * max(waits), "ms", 5000)


def _submit(address: str, token: str, number: int) -> None:
    with Client(address, token) as client:
        client.submit("uploaded", zipped(f"{READER}# {number}\n"))


def _dial_in(address: str, token: str, done: threading.Event) -> None:
    outbox: queue.SimpleQueue[PlayRequest | None] = queue.SimpleQueue()
    outbox.put(
        PlayRequest(hello=Hello(protocol_version=PROTOCOL_VERSION, name="live", batch_size=16, skip_catalogue=True))
    )

    def leave() -> None:
        done.wait()
        with Client(address, token) as client, suppress(grpc.RpcError):
            client.stub.Leave(pb.LeaveRequest(bot="live"), metadata=client.metadata)

    threading.Thread(target=leave, daemon=True).start()
    try:
        with open_channel(address) as channel:
            for response in PlayServiceStub(channel).Play(iter(outbox.get, None), metadata=bearer(token)):
                outbox.put(
                    PlayRequest(answers=[Answer(turn_id=turn.id, move=turn.legal_moves[0]) for turn in response.turns])
                )
    finally:
        outbox.put(None)


def _marathon(address: str, token: str, server: psutil.Process, deals: int) -> Iterator[Bound]:
    with Client(address, token) as client:
        request = pb.StartTournamentRequest(name="marathon", bots=["greedy", "random"], deals=deals)
        planned = client.stub.StartTournament(request, metadata=client.metadata).tournament.matches_planned
        samples = [(report.matches_played, _memory(server)) for report in client.watch("marathon")]
        peak = max(memory for _, memory in samples)
        with ThreadPoolExecutor(1) as pool:
            last_fit = pool.submit(client.tables, "marathon")
            while wait([last_fit], 0.005).not_done:
                peak = max(peak, _memory(server))
            last_fit.result()
    # A rating fit borrows memory for a moment, so the level is the least of three readings in a row.
    early = min([memory for played, memory in samples if played >= planned / 10][:3])
    late = min(memory for _, memory in samples[-3:])
    yield Bound(f"The server's memory between fits, after {planned // 10:,} matches", early / MIB, "MiB")
    yield Bound(f"The server's memory between fits, after {planned:,} matches", late / early, "times that", 1.15)
    yield Bound("The server's peak memory, during a fit", peak / MIB, "MiB")


def _memory(server: psutil.Process) -> int:
    """With the process that does its fits."""
    fitting = [child for child in server.children() if side_process.__name__ in child.cmdline()]
    return sum(process.memory_info().rss for process in (server, *fitting))
