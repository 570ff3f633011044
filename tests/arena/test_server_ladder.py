"""The ladder and its dialled-in bots."""

import queue
import signal
import socket
import threading
from collections import Counter
from contextlib import contextmanager, suppress

import pytest

from arena.contest import accounts
from arena_protocol.channels import bearer, open_channel
from arena_protocol.v1 import arena_pb2, play_pb2, play_pb2_grpc
from arena_tournaments.store import tournaments
from arena_tournaments.store.fitting import DIALLED_IN_DEALS
from support import eventually, refusal
from support.referee import kit_bot
from support.server import FIRST_MOVE, SMALL, Server

pytestmark = pytest.mark.slow


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path, *SMALL, "--workers", 0, "--no-sandbox") as server:
        yield server


def played(server):
    return tournaments.find(server.db, "ladder").matches_played


def wait_until_idle(server):
    """Until the worker has played two tournaments, and was free between them, with no ladder match meanwhile."""

    def play_a_cup():
        name = f"cup-{len(tournaments.names(server.db))}"
        with server.client("root") as client:
            request = arena_pb2.StartTournamentRequest(name=name, bots=["greedy", "random"], deals=1)
            client.stub.StartTournament(request, metadata=client.metadata)
        eventually(lambda: tournaments.find(server.db, name).matches_played == 3)

    def unchanged():
        before = played(server)
        play_a_cup()
        play_a_cup()
        return played(server) == before

    eventually(unchanged)


def faults_of(server, bot):
    return Counter(
        f["kind"] for record in server.records() for f in record["faults"] if record["bots"][f["seat"]] == bot
    )


def test_the_ladder_plays_until_each_has_enough_then_idles_and_keeps_owners_apart(server):
    bots = [("ada", "fox"), ("ada", "owl"), ("bo", "elk")]
    for owner, name in bots:
        server.submit(owner, name, f"{FIRST_MOVE}# {name}")
    for owner, name in bots:
        server.wait_for_deals(f"{owner}/{name} v1", 10)
    wait_until_idle(server)
    records = server.records()
    assert not any(sum(bot.startswith("ada/") for bot in record["bots"]) > 1 for record in records)
    assert set(Counter(str(record["shuffles"]) for record in records).values()) == {3}, "no deal is used twice"


def test_a_slow_bot_and_a_broken_one_do_not_starve_a_newcomer(server):
    switch = server.folder / "misbehave"
    for owner, trouble in [("slow", "time.sleep(0.03)"), ("broken", "os._exit(1)")]:
        body = f"if os.path.exists({str(switch)!r}): {trouble}"
        with open(kit_bot(server.folder, owner, body)) as file:
            assert server.submit(owner, "bot", file.read()).reason == ""
    switch.touch()
    with server.dialled_in("tireless", kit_bot(server.folder, "snail", "time.sleep(0.02)")):
        server.wait_for_deals("tireless/snail v1", 1)
        server.submit("new", "bot")
        assert server.wait_for_deals("new/bot v1", 10).faults == 0


@contextmanager
def flaky_link(address):
    """Forwards a local port to `address`. Gives that port's address, and a function that cuts its connections."""
    host, port = address.split(":")
    ends = []

    def pump(source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)

    def accept():
        with suppress(OSError):
            while True:
                near, far = listener.accept()[0], socket.create_connection((host, int(port)))
                for end, other in ((near, far), (far, near)):
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    ends.append(end)
                    threading.Thread(target=pump, args=(end, other), daemon=True).start()

    def cut():
        while ends:
            with suppress(OSError), ends.pop() as end:
                end.shutdown(socket.SHUT_RDWR)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield f"127.0.0.1:{listener.getsockname()[1]}", cut
        listener.shutdown(socket.SHUT_RDWR)
        cut()


def test_a_dropped_stream_that_comes_back_and_a_ctrl_c_cost_nothing(server):
    bot = kit_bot(server.folder, "owl", "time.sleep(0.002)")
    with flaky_link(server.address) as (address, cut), server.dialled_in("bo", bot, address) as owl:
        deals = server.wait_for_deals("bo/owl v1", 1).deals
        cut()
        assert "dropped" in owl.stderr.readline()
        assert "Connected again" in owl.stderr.readline()
        server.wait_for_deals("bo/owl v1", deals + 5)
        owl.send_signal(signal.SIGINT)
        owl.communicate(timeout=60)
        assert owl.returncode == 0
    wait_until_idle(server)
    assert not faults_of(server, "bo/owl")


def test_vanishing_loses_the_open_matches_and_then_the_bot_is_left_alone(server):
    stalled = server.folder / "stalled"
    bot = kit_bot(server.folder, "owl", f"open({str(stalled)!r}, 'w').close(); time.sleep(600)")
    with server.dialled_in("bo", bot):
        eventually(stalled.exists)
    eventually(lambda: faults_of(server, "bo/owl"))
    wait_until_idle(server)
    assert faults_of(server, "bo/owl") == {"disconnect": 3}
    assert "not connected" in refusal("run", "--bot", "bo/owl", *server.flags_for("root"))


def test_the_server_times_a_dialled_in_bot_and_stops_asking_one_that_hangs(tmp_path):
    flags = (*SMALL, "--workers", 0, "--no-sandbox", "--move-time", "100ms", "--bank", "100ms")
    with Server(tmp_path, *flags) as server, server.dialled_in("bo", kit_bot(tmp_path, "owl", "time.sleep(600)")):
        eventually(lambda: faults_of(server, "bo/owl"))
        wait_until_idle(server)
        assert faults_of(server, "bo/owl") == {"timeout": 3}


def test_a_revoked_token_is_hung_up_on_and_an_uploads_name_is_taken(server):
    server.submit("bo", "fox")
    taken = server.arena("bo", "connect", kit_bot(server.folder, "fox"), check=False)
    assert (taken.returncode, "is an uploaded bot" in taken.stderr) == (2, True)
    with server.dialled_in("bo", kit_bot(server.folder, "owl")) as owl:
        accounts.revoke(server.db, "bo")
        assert "revoked" in owl.communicate(timeout=30)[1]


def test_any_grpc_client_can_dial_in_with_few_matches_open_and_only_its_latest_deals_count(tmp_path):
    flags = ("--game", "tightrope", "--players", 3, "--house", "random", "--workers", 0, "--no-sandbox")
    with Server(tmp_path, *flags) as server, open_channel(server.address) as channel:
        outbox = queue.SimpleQueue()
        outbox.put(play_pb2.PlayRequest(hello=play_pb2.Hello(protocol_version=1, name="raw", batch_size=100)))
        stream = play_pb2_grpc.PlayServiceStub(channel).Play(
            iter(outbox.get, None), metadata=bearer(server.token("bo"))
        )
        open_matches, most_open, finished = set(), 0, 0
        for response in stream:
            open_matches -= {result.match_id for result in response.results}
            open_matches |= {turn.match_id for turn in response.turns}
            most_open, finished = max(most_open, len(open_matches)), finished + len(response.results)
            answers = [play_pb2.Answer(turn_id=turn.id, move=turn.legal_moves[0]) for turn in response.turns]
            outbox.put(play_pb2.PlayRequest(answers=answers))
            if finished > 3 * (DIALLED_IN_DEALS + 20):
                break
        outbox.put(None)
        assert most_open == 15
        eventually(lambda: (row := server.rows().get("bo/raw v1")) and row.deals == DIALLED_IN_DEALS)
