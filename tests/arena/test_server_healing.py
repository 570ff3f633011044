"""A server whose Ray dies, whose jobs fail or hog the workers, and whose data folder is restored."""

import json
from contextlib import suppress

import psutil
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from arena_protocol.channels import open_channel
from arena_protocol.v1 import arena_pb2 as pb
from arena_tournaments.store import tournaments
from support import arena, eventually
from support.referee import is_alive, pids_in
from support.server import SMALL, Server

pytestmark = pytest.mark.slow

FLAGS = (*SMALL, "--no-sandbox")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("healing"), *FLAGS, "--workers", 1) as server:
        yield server


def start(server, name, *bots, **request):
    with server.client("root") as client:
        client.stub.StartTournament(
            pb.StartTournamentRequest(name=name, bots=bots, **request), metadata=client.metadata
        )


def progress(server, name):
    with server.client("root") as client:
        return next(client.watch(name))


def is_finished(server, name):
    return progress(server, name).state == pb.TOURNAMENT_STATE_FINISHED


def is_healthy(server):
    with open_channel(server.address) as channel:
        status = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest()).status
    return status == health_pb2.HealthCheckResponse.SERVING


def test_a_trial_passes_while_the_only_worker_is_held_and_cancelling_frees_it(server, tmp_path):
    holder = f"""
import os, time
from arena_bots import run

def choose(turn):
    if turn.players == 2:
        open(os.path.join({str(tmp_path)!r}, str(os.getpid())), "w").close()
        time.sleep(3000)
    return turn.legal[0]

run(choose)
"""
    server.submit("ada", "holder", holder)
    start(server, "held", "ada/holder", "greedy", players=2, move_time=3000)
    eventually(lambda: pids_in(tmp_path))
    assert server.submit("bo", "fox").version.state == pb.BOT_STATE_ACTIVE
    server.arena("root", "tournaments", "cancel", "held")
    eventually(lambda: not any(map(is_alive, pids_in(tmp_path))))
    server.wait_for_deals("bo/fox v1", 10)


def test_a_tournament_that_cannot_be_played_says_why_stops_no_other_and_carries_on(server):
    next_id = max(tournaments.find(server.db, name).id for name in tournaments.names(server.db)) + 1
    with server.db.exclusively(tournaments.lock_name(next_id), ""):
        start(server, "locked", "greedy", "random", deals=2)
        start(server, "free", "greedy", "random", deals=2)
        eventually(lambda: is_finished(server, "free"))
        assert "is being played right now" in eventually(lambda: progress(server, "locked").trouble)
        assert is_healthy(server)
    eventually(lambda: is_finished(server, "locked"))
    assert progress(server, "locked").trouble == ""
    assert server.log.read_text().count("locked waits") == 1


def test_a_table_that_cannot_be_fitted_holds_up_no_other(server):
    start(server, "spoilt", "greedy", "random", deals=2)
    eventually(lambda: is_finished(server, "spoilt"))
    (event,) = tournaments.find(server.db, "spoilt").events
    server.db.execute("UPDATE matches SET outcome = x'00' WHERE event = ?", event.id)
    server.db.execute("UPDATE events SET revision = revision + 1 WHERE id = ?", event.id)
    eventually(lambda: "in spoilt cannot be fitted" in server.log.read_text())
    server.submit("cy", "later")
    server.wait_for_deals("cy/later v1", 10)


def test_a_ray_that_dies_is_reported_and_opened_again(server):
    for process in server.serving().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if process.name() == "gcs_server":
                process.kill()
    eventually(lambda: "Play is paused: Ray went away" in server.log.read_text())
    assert server.submit("di", "fox").version.state == pb.BOT_STATE_ACTIVE
    assert server.wait_for_deals("di/fox v1", 10).faults == 0
    assert is_healthy(server)


def test_a_restored_ladder_deals_new_cards_and_a_restored_final_says_which_may_be_known(tmp_path):
    flags = (*FLAGS, "--workers", 0)
    with Server(tmp_path, *flags) as first:
        first.wait_for_deals("greedy", 10)
        start(first, "final", "greedy", "search:sims=60", deals=60)
        eventually(lambda: progress(first, "final").matches_played)
        # The command would take so long to start that the final might be over.
        with first.client("root") as client:
            client.stub.CancelTournament(pb.CancelTournamentRequest(name="final"), metadata=client.metadata)
        before = {record["match"] for record in first.records("final")}
        assert all("versions" in record for record in first.records())
    listed = json.loads(arena("tournaments", "list", "--json", "--data", first.data).stdout)["tournaments"]
    assert {each["name"]: each["state"] for each in listed} == {"final": "cancelled", "ladder": "stopped"}
    arena("backup", tmp_path / "copy", "--data", first.data)
    dealt = []
    for data in (first.data, tmp_path / "copy"):
        arena("resume", "final", "--data", data)
        first.data, first.flags = data, (*flags, "--ladder-deals", 20)
        with first as server:
            server.wait_for_deals("greedy", 20)
            dealt.append({str(record["shuffles"]) for record in server.records()})
            server.arena(None, "tournaments", "watch", "final")
            marked = {record["match"] for record in server.records("final") if record.get("may_be_known")}
            printed = server.arena(None, "ratings", "final", "--json").stdout
        assert bool(marked) == ("may have been published" in printed) == (data != tmp_path / "data")
    assert len(dealt[0] & dealt[1]) == 10 < len(dealt[1])
    assert marked.isdisjoint(before) and len(marked) + len(before) == 180
    assert f"The cards of {len(marked) // 3} deals" in printed
