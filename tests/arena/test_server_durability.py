"""A server that is killed, or whose disk fills."""

import queue
import random
import subprocess
import threading
from contextlib import suppress

import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from arena_engine.errors import ArenaError
from arena_protocol.channels import open_channel
from arena_protocol.v1 import arena_pb2 as pb
from arena_tournaments.store import matches, tournaments
from support import FULL, eventually, need, unavailable
from support.programs import need_root
from support.referee import kit_bot
from support.server import FIRST_MOVE, SMALL, Server, zipped

pytestmark = pytest.mark.slow

FLAGS = (*SMALL, "--no-sandbox", "--uploads-per-hour", 1000)


def start_cup(server, deals):
    with server.client("root") as client:
        request = pb.StartTournamentRequest(name="cup", bots=["greedy", "random"], deals=deals)
        client.stub.StartTournament(request, metadata=client.metadata)


def finish_cup(server, deals):
    server.arena(None, "tournaments", "watch", "cup")
    played = [record["match"] for record in server.records("cup")]
    assert len(played) == len(set(played)) == 3 * deals
    assert server.db.value("PRAGMA integrity_check") == "ok"


def matches_played(server):
    return sum(tournaments.find(server.db, name).matches_played for name in ("cup", "ladder"))


def stored(server):
    names = tournaments.names(server.db)
    return {str(record) for name in names for record in matches.records(server.db, tournaments.find(server.db, name))}


def test_kill_9_amid_play_and_uploads_loses_nothing_and_the_server_carries_on(tmp_path):
    rng = random.Random(3)
    acknowledged = {}

    def keep_submitting(round, receipts):
        with suppress(ArenaError), server.client("ada") as client:
            for number in range(3):
                version = client.submit("fox", zipped({"bot.py": f"{FIRST_MOVE}# {round} {number}"}))
                acknowledged[f"ada/fox@{version.version}"] = version.digest
                receipts.put(version)

    with Server(tmp_path, *FLAGS, "--workers", 2 if FULL else 0) as server:
        start_cup(server, 1500)
        with server.dialled_in("bo", kit_bot(tmp_path, "owl")) as owl:
            for round in range(12 if FULL else 3):
                so_far = matches_played(server)
                eventually(lambda so_far=so_far: matches_played(server) > so_far)
                receipts = queue.SimpleQueue()
                submitter = threading.Thread(target=keep_submitting, args=(round, receipts))
                before = stored(server)
                submitter.start()
                for _ in range(rng.randint(1, 3)):
                    receipts.get(timeout=60)
                server.kill()
                submitter.join()
                server.start()
                assert before <= stored(server)
            finish_cup(server, 1500)
            assert server.wait_for_deals("bo/owl v1", 5).faults == 0
            assert owl.poll() is None
        assert len(acknowledged) >= 3
        eventually(lambda: all(version.state != pb.BOT_STATE_TRIAL for version in server.versions().values()), 120)
        assert acknowledged.items() <= {name: version.digest for name, version in server.versions().items()}.items()
        assert all(server.db.archive(digest).exists() for digest in acknowledged.values())
        assert not any(version.state == pb.BOT_STATE_REJECTED for version in server.versions().values())
        deals = {(record["deal"], str(record["shuffles"])) for record in server.records()}
        assert len({shuffles for _, shuffles in deals}) == len(deals), "no deal is used twice"


@pytest.fixture
def small_disk(tmp_path):
    need("mount")
    need_root("to mount a small file system")
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=40m", "small", disk], capture_output=True).returncode:
        unavailable("needs the right to mount a small file system")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_gives_a_clear_error_and_play_resumes_when_there_is_room(tmp_path, small_disk):
    with (
        Server(tmp_path, *FLAGS, "--workers", 0, data=small_disk / "data") as server,
        open_channel(server.address) as channel,
    ):

        def healthy():
            status = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest()).status
            return status == health_pb2.HealthCheckResponse.SERVING

        server.token("ada")
        server.wait_for_deals("greedy", 10)
        start_cup(server, 3000)
        with suppress(OSError), (small_disk / "ballast").open("wb", buffering=0) as ballast:
            for _ in range(1000):
                ballast.write(bytes(1 << 16))
        with pytest.raises(ArenaError, match=r"No space left|disk is full"):
            server.submit("ada", "fox")
        eventually(lambda: not healthy())
        assert "disk is full" in server.log.read_text()
        assert "greedy" in server.rows()
        (small_disk / "ballast").unlink()
        assert server.submit("ada", "fox").version.version == 1
        finish_cup(server, 3000)
        assert healthy()
        assert "Traceback" not in server.log.read_text()
